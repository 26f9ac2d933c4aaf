"""Links as they arrive, and a script that says what a careful listener would."""

import httpx
import pytest

from soundalike.app.exchange.export import collect
from soundalike.app.store.store import Store
from soundalike.app.web.listener.visitors import simulation_headers
from support.dashboard import Dashboard, Served, text_of
from support.listening import lab_for
from support.server import Server
from support.studies import NO_SCREENING, tone_study


@pytest.mark.parametrize("prefix", ["", "/voices"])
def test_a_damaged_link_leads_to_the_study_or_to_a_page_that_says_so(tmp_path, prefix):
    with lab_for(tone_study(tmp_path, languages=["en", "zh"])) as lab:
        browser = Served(lab, f"http://testserver{prefix}").browser().client
        for end in ("/。", "/).", "/，请戴耳机", "/?lang=en。", *(["。"] if prefix else [])):
            assert "I agree" in text_of(browser.get(prefix + end))
        assert 'lang="zh-Hans" translate' in browser.get(f"{prefix}/?lang=zh。").text
        assert browser.get(f"{prefix}/dashboard。").url.path == f"{prefix}/dashboard/sign-in"
        for end in ("/study", "/a/b/c", "//elsewhere.example。"):
            reply = browser.get(f"http://testserver{prefix}{end}")
            assert (reply.status_code, reply.url.host) == (404, "testserver")
            assert "This link is not valid" in reply.text
        assert "This preview link has expired" in browser.get(f"{prefix}/?preview=1-old").text


@pytest.mark.parametrize("rehearsal", [False, True])
def test_a_script_that_reports_plausible_times_is_excluded_unless_it_simulates_a_rehearsal(
    tmp_path, rehearsal
):
    blocks = [{"questions": ["similarity"], "practice": 0}]
    settings = {"screening": NO_SCREENING, "blocks": blocks, "recruitment": {"target": 2}}
    folder = tone_study(tmp_path, design={"seconds": 20}, rehearsal=rehearsal, **settings)
    with Server(folder) as server, Store(folder) as store:
        for headers in ({}, {"x-simulated-listener": "yes"}, simulation_headers(store)):
            script = httpx.Client(base_url=server.url, headers=headers)
            script.get("")
            state = script.post("api/consent", json={"agreed": True, "language": "en", "version": 1}).json()
            while state["steps"]:
                values = {"similarity": "4"} if state["steps"][0]["number"] else {}
                body = {"values": values, "listened_ms": 60_000, "elapsed_ms": 65_000}
                state = script.put(f"api/{state['key']}/{state['position']}", json=body).json()
        dashboard = Dashboard(httpx.Client(base_url=server.url)).use_link(server.sign_in_link)
        doubted = dashboard.text("/payments", advice="review").count("in less time than the recordings")
    reasons = collect(folder).listeners["reasons"].tolist()
    assert reasons == ["timing", "timing", "" if rehearsal else "timing"]
    assert doubted == reasons.count("timing")
