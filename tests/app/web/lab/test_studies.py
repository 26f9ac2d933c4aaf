import shutil

import pytest

from soundalike.app.exchange.export import collect
from soundalike.app.store.dashboard.accounts import sign_in_token
from soundalike.app.web.lab import studies
from soundalike.app.web.lab.hosting import Lab
from soundalike.app.workspace.backup import back_up
from soundalike.stimuli.errors import InputError
from support.dashboard import PASSWORD, Served, ServedLab, text_of
from support.listening import lab_for
from support.studies import NO_SCREENING, write_settings


def listen(served, name):
    return served.browser().client.get(f"{served.admin.prefix}/s/{name}/")


def test_a_new_study_has_a_dashboard_but_no_listeners_until_it_is_published(start, put_study):
    served = start("https://lab.example.org/voices")
    ana = served.account("ana").do("/studies", name="accents")
    study = ana.study("accents")
    assert study.get().headers["location"].startswith("/voices/s/accents/dashboard/")
    assert "no stimuli.csv" in study.text("/publish")
    assert "accents Draft" in ana.text()
    assert "accents" not in served.admin.text()
    assert (listen(served, "accents").status_code, listen(served, "other").status_code) == (404, 404)

    for astray in ("/voices/s/accents/typo", "/voices/typo"):
        assert "There is no study at this address" in served.browser().client.get(astray).text

    put_study("ready")
    served.admin.do("/studies/take-on", study="ready").do(
        "/studies/copy", study="ready", name="copy", rehearsal=True
    )
    copy = served.admin.study("copy")
    assert "not open yet" in listen(served, "copy").text
    assert copy.publish().status_code == 303
    page = listen(served, "copy")
    assert page.status_code == 200
    assert "path=/voices/s/copy/" in page.headers["set-cookie"].lower()
    assert "https://lab.example.org/voices/s/copy/" in copy.text("/ready")
    for slip in ("copy", "copy。"):
        assert served.browser().client.get(f"/voices/s/{slip}?lang=en").url.path == "/voices/s/copy/"


def test_a_name_is_one_plain_new_folder(start, tmp_path):
    admin = start().admin
    (tmp_path / "lab" / "TAKEN").mkdir()
    for name in ("../out", ".lab", "a/b", "Upper", "con", "taken", "x" * 51):
        assert admin.post("/studies", name=name).status_code == 422
        assert admin.upload("/studies/restore", b"", name=name).status_code == 422


def test_a_study_moves_in_with_its_answers_but_not_its_accounts(start, put_study):
    folder = put_study("旧 study")
    with lab_for(folder) as alone:
        alone.finished()
        namesake = Served(alone).account("ana", "experimenter")
    served = start()
    ana, old_session = served.account("ana"), served.browser()
    old_session.client.cookies.update(namesake.client.cookies)
    assert listen(served, "旧 study").status_code == 200
    assert ana.study("旧 study").get().status_code == 404
    assert old_session.study("旧 study").get().headers["location"] == "/dashboard/sign-in"
    assert ana.post("/studies/take-on", study="旧 study").status_code == 403

    study = served.admin.do("/studies/take-on", study="旧 study").study("旧 study")
    assert "Open Rehearsal 1 0 0 experimenter" in served.admin.text()
    assert "Moved into a lab" in study.text("/audit")
    assert "needs an experimenter" in text_of(study.post("/members/remove", name="admin"))
    study.do("/members", name="ana", role="experimenter").do("/members/remove", name="admin")
    assert (study.get().status_code, ana.study("旧 study").get().status_code) == (404, 200)
    assert served.admin.post("/studies/take-on", study="旧 study").status_code == 422

    served.lab.hosted["旧 study"].site.store.close()
    with lab_for(folder) as alone:
        moved_out = Served(alone).browser()
        moved_out.client.cookies.update(namesake.client.cookies)
        assert not moved_out.signed_in


def test_neither_another_study_in_the_folders_place_nor_a_namesake_inherits_a_membership(start, put_study):
    served = start()
    ana, ben = (
        served.account("ana").do("/studies", name="one"),
        served.account("ben").do("/studies", name="two"),
    )
    shutil.rmtree(served.lab.folder.study("one").root)
    put_study("one")
    assert "Your studies" not in ana.text()
    assert ana.study("one").get().status_code == 404
    served.admin.do("/accounts/remove", name="ben")
    assert not ben.signed_in
    assert served.account("ben").study("two").get().status_code == 404
    assert "Take on one" in served.admin.text()


def test_a_broken_study_stops_no_other_and_comes_back_once_mended(start, put_study):
    broken, edited = put_study("broken"), put_study("edited")
    for folder in (broken, edited):
        with lab_for(folder):
            pass
    whole = broken.database.read_bytes()
    broken.database.write_bytes(b"not a database" * 100)
    edited.settings.write_text("half an edit: [")
    served = start()
    assert (listen(served, "broken").status_code, listen(served, "edited").status_code) == (503, 200)
    assert "file is not a database" in served.admin.do("/studies/take-on", study="broken").text()
    broken.database.write_bytes(whole)
    assert "broken Listening study Open" in served.admin.text()
    assert listen(served, "broken").status_code == 200


def test_a_restart_publishes_no_draft_and_keeps_the_members(put_study, tmp_path):
    folder = put_study("live")
    with Lab(tmp_path / "lab") as lab:
        admin = ServedLab(lab).admin.do("/studies/take-on", study="live")
        admin.do("/studies/copy", study="live", name="draft", rehearsal=True)
        write_settings(folder, title="Half done", screening=NO_SCREENING)
    with Lab(tmp_path / "lab") as lab:
        assert (lab.hosted["live"].site.version, lab.hosted["draft"].site.version) == (1, 0)
        served = ServedLab(lab)
        assert "draft Draft" in served.admin.text()
    with pytest.raises(InputError, match="is a study"):
        Lab(folder.root)


def test_archiving_closes_a_study_and_keeps_its_answers(start, put_study):
    put_study("done")
    served = start()
    admin = served.admin.do("/studies/take-on", study="done").do(
        "/studies/archive", study="done", archived=True
    )
    assert "Archived done Bring back" in admin.text()
    served.lab.hosted.pop("done").site.store.close()  # As after a restart.
    assert "Closed" in admin.study("done").text()
    assert "done Listening study Closed" in admin.do("/studies/archive", study="done", archived=False).text()


def test_a_backup_is_restored_with_its_answers_for_whoever_uploads_it(start, put_study, tmp_path):
    folder = put_study("first")
    with lab_for(folder) as alone:
        alone.finished()
    back_up(folder, tmp_path / "backup.zip")
    served = start()
    ana, archive = served.account("ana"), (tmp_path / "backup.zip").read_bytes()
    refused = ana.upload("/studies/restore", archive[:-300], name="again")
    assert refused.json()["detail"].startswith("backup.zip is damaged")
    assert ana.upload("/studies/restore", archive, name="again").json() == {"location": "/s/again/dashboard"}
    assert collect(served.lab.folder.study("again")).trials.equals(collect(folder).trials)
    assert (ana.study("again").get().status_code, ana.study("first").get().status_code) == (200, 404)
    assert not any((served.lab.folder.own.data / "incoming").iterdir())
    too_large = {"x-csrf-token": ana.csrf, "content-length": str(studies.MOST_BACKUP_BYTES + 1)}
    assert ana.client.put("/dashboard/studies/restore?name=big", headers=too_large).status_code == 413


def test_only_the_administrator_makes_accounts_and_the_link_founds_a_lab_once(start):
    served = start()
    ana = served.account("ana")
    for path in ("/accounts", "/accounts/password", "/accounts/remove", "/sign-out/others"):
        assert ana.post(path, name="admin", password=PASSWORD, role="administrator").status_code == 403
    assert "admin" not in ana.text("/accounts")
    for token in ("a guess", sign_in_token(served.lab.store)):
        assert (
            served.browser().post("/sign-in/first", token=token, name="eve", password=PASSWORD).status_code
            == 403
        )
    rescuer = served.browser().do("/sign-in/link", token=token)
    assert (
        rescuer.do("/accounts/password", name="admin", password="x" * 12)
        .post("/studies", name="a")
        .status_code
        == 403
    )


def test_a_real_study_moves_in_as_a_draft_while_its_consent_is_the_placeholder(start, put_study):
    put_study("placeholder", rehearsal=False)
    put_study("approved", rehearsal=False, wording={"consent": "Approved by our board."})
    visitor = start().browser().client
    assert "not open yet" in visitor.get("/s/placeholder/").text
    assert "Approved by our board." in visitor.get("/s/approved/").text
