import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from soundalike.app.store.dashboard.accounts import sign_in_token
from soundalike.app.web.dashboard import passwords
from support.dashboard import PASSWORD, text_of

HOUR = 3600


def test_the_link_survives_being_prefetched_and_then_works_once(serve, database):
    served = serve()
    token = sign_in_token(served.store)
    prefetcher, first, second = served.browser(), served.browser(), served.browser()
    assert "Open the dashboard" in prefetcher.text("/sign-in", token=token)
    assert not prefetcher.signed_in
    assert first.do("/sign-in/link", token=token).signed_in
    assert second.post("/sign-in/link", token=token).status_code == 403
    assert "used or has expired" in second.text("/sign-in", token=token)
    assert not second.signed_in


def test_a_double_click_does_not_spend_the_link(serve):
    served = serve()
    token, browser, unheard = sign_in_token(served.store), served.browser(), served.browser()
    browser.get("/sign-in")
    unheard.client.cookies.update(browser.client.cookies)
    unheard.do("/sign-in/link", token=token)  # The browser drops the first reply, and its cookie.
    late = served.browser()
    late.client.cookies.update(browser.client.cookies)
    assert browser.do("/sign-in/link", token=token).signed_in
    served.lab.now += 60
    assert late.post("/sign-in/link", token=token).status_code == 403


def test_links_and_sessions_expire_and_a_new_link_replaces_the_last(serve):
    served = serve()
    older, newer = sign_in_token(served.store), sign_in_token(served.store)
    assert served.browser().post("/sign-in/link", token=older).status_code == 403
    served.lab.now += 13 * HOUR
    assert served.browser().post("/sign-in/link", token=newer).status_code == 403
    assert served.owner.signed_in
    served.lab.now += 14 * 24 * HOUR
    assert not served.owner.signed_in


def test_an_account_signs_in_whatever_the_case_of_its_name_or_the_keyboard(serve, database):
    served = serve()
    password = "café crème 咖啡咖啡"
    served.owner.do("/accounts", name="Lab", password=password, role="experimenter")
    browser = served.browser()
    wrong, unknown = (browser.post("/sign-in", name=name, password=PASSWORD) for name in ("lab", "no\0body"))
    assert (wrong.status_code, text_of(wrong)) == (unknown.status_code, text_of(unknown))
    assert not browser.signed_in
    assert browser.do("/sign-in", name=" LAB ", password=unicodedata.normalize("NFD", password)).signed_in


def test_no_password_token_or_address_is_stored_as_it_was_given(serve):
    served = serve()
    browser, token = served.account("lab", "experimenter"), sign_in_token(served.store)
    served.browser("198.51.100.7").post("/sign-in", name=PASSWORD, password="typed in the wrong box")
    stored = b"".join(path.read_bytes() for path in served.folder.data.glob("study.sqlite3*"))
    assert b"$argon2id$" in stored
    for secret in (PASSWORD, token, "198.51.100.7", *browser.client.cookies.values()):
        assert secret.encode() not in stored


def test_a_cookie_from_before_signing_in_or_after_signing_out_is_worthless(serve):
    served = serve()
    browser, planted, stolen = served.browser(), served.browser(), served.browser()
    browser.get("/sign-in")
    planted.client.cookies.update(browser.client.cookies)
    browser.do("/sign-in/link", token=sign_in_token(served.store))
    stolen.client.cookies.update(browser.client.cookies)
    assert (planted.signed_in, stolen.signed_in) == (False, True)
    browser.do("/sign-out")
    assert not stolen.signed_in


def test_cookies_are_secure_behind_https_and_links_keep_the_prefix(serve):
    served = serve("https://lab.example.org/voices")
    cookie = served.browser().get("/sign-in").headers["set-cookie"].lower()
    assert {"secure", "httponly", "samesite=lax", "path=/voices/"} <= {*cookie.split("; ")}
    assert served.browser().get().headers["location"] == "/voices/dashboard/sign-in"
    assert served.owner.get("/preview").headers["location"].startswith("/voices/?preview=")
    page = served.owner.get("/recruitment").text
    assert "https://lab.example.org/voices/" in page
    assert page.count('="/') == page.count('="/voices/') > 10


def guess(served, address, password="a wrong password"):
    return served.browser(address).post("/sign-in", name="lab", password=password).status_code


def test_guesses_sent_at_once_get_no_more_than_the_allowance(serve, database):
    served = serve()
    served.account("lab", "experimenter")
    with ThreadPoolExecutor(7) as pool:
        replies = sorted(pool.map(lambda _: guess(served, "stranger"), range(14)))
    assert replies == [403] * 10 + [429] * 4
    assert guess(served, "stranger", PASSWORD) == 429
    assert guess(served, "elsewhere", PASSWORD) == 303
    served.lab.now += 15 * 60
    assert guess(served, "stranger", PASSWORD) == 303


def test_strangers_at_many_addresses_cannot_lock_the_experimenter_out(serve, monkeypatch):
    monkeypatch.setattr(passwords, "GUESSES_IN_ALL", 2)
    served = serve()
    known = served.account("lab", "experimenter").do("/sign-out")
    assert [guess(served, f"stranger {number}") for number in range(3)] == [403, 403, 429]
    assert known.do("/sign-in", name="lab", password=PASSWORD).signed_in
    assert served.browser().do("/sign-in/link", token=sign_in_token(served.store)).signed_in


def test_a_new_password_or_a_removal_signs_the_account_out(serve, database):
    served = serve()
    here = served.account("reader", "analyst")
    there = served.browser().do("/sign-in", name="reader", password=PASSWORD)
    assert here.post("/password", present="not the password", password="x" * 12).status_code == 422
    here.do("/password", present=PASSWORD, password="x" * 12)
    assert (here.signed_in, there.signed_in) == (True, False)

    served.owner.do("/accounts/password", name="reader", password="y" * 12)
    assert not here.signed_in
    assert here.do("/sign-in", name="reader", password="y" * 12).signed_in
    served.owner.do("/accounts/remove", name="reader")
    assert not here.signed_in


def test_an_experimenter_can_end_a_session_that_the_link_opened(serve):
    served = serve()
    experimenter = served.account("lab", "experimenter").do("/sign-out/others")
    assert (experimenter.signed_in, served.owner.signed_in) == (True, False)


@pytest.mark.parametrize(
    ("path", "form", "message"),
    [
        ("/accounts", {"name": "new", "password": "short"}, "at least 12 characters"),
        ("/accounts", {"name": "LAB"}, "lab is taken"),
        ("/accounts", {"name": "two words"}, "no spaces"),
        ("/accounts/remove", {"name": "lab"}, "signed in with"),
        ("/accounts/password", {"name": "lab"}, "give the present one"),
    ],
)
def test_a_mistake_with_an_account_is_explained(serve, path, form, message):
    experimenter = serve().account("lab", "experimenter")
    reply = experimenter.post(path, **{"password": PASSWORD, "role": "analyst", **form})
    assert reply.status_code == 422
    assert message in text_of(reply)
