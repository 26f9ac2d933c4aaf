"""What a released version stored opens whole."""

import json
from importlib.util import find_spec

import httpx
import pandas as pd
import pytest

from support.browser import take_study
from support.dashboard import PASSWORD, Dashboard
from support.inline import command
from support.server import Server

EVERY_WAY = ["SQLite folder", "PostgreSQL folder", "backup", "backup into PostgreSQL"]
KEYS = {
    "trials": ["trial", "question", "side"],
    "other_trials": ["trial", "question", "side"],
    "listeners": ["listener"],
    "audit": ["time", "action"],
}


def read(path):
    """As text. R needs true and false in capitals, which is no change of value."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table.replace({"TRUE": "true", "FALSE": "false"})


def exported(study, out):
    command("export", study.root, "--out", out, "--recruiter-ids")
    return {name: read(out / f"{name}.csv") for name in (*KEYS, "codebook")}


def assert_holds_every_old_value(new, release):
    for name, key in KEYS.items():
        then = read(release / "export" / f"{name}.csv").set_index(key)
        now = new[name].set_index(key).loc[then.index, then.columns]
        if "kind" in then:
            # Anchors have since learnt to name their recordings.
            now = now.mask((then == "").apply(lambda empty: empty & (then["kind"] == "anchor")), "")  # noqa: B023
        pd.testing.assert_frame_equal(now, then, obj=name)


@pytest.mark.parametrize("study", EVERY_WAY, indirect=True)
def test_the_export_holds_every_old_value_and_the_order_shown(study, release, tmp_path):
    new = exported(study, tmp_path / "export")
    assert_holds_every_old_value(new, release)
    for name in ("trials", "other_trials", "listeners"):
        assert len(new[name]) == len(read(release / "export" / f"{name}.csv"))
    old_questions = read(release / "export" / "codebook.csv").query("table == 'questions'")
    assert len(old_questions.merge(new["codebook"][old_questions.columns])) == len(old_questions)

    trials = pd.concat([new["trials"], new["other_trials"]]).query("kind != 'attention'")
    shown = trials["recordings_shown"].str.split(";")
    assert (shown.str.len() == trials["block"].map({"accents": 1, "pairs": 2, "system_pairs": 2})).all()
    for side, place in (("A", 0), ("B", 1)):
        rated = trials["side"] == side
        assert rated.any()
        assert shown[rated].str[place].tolist() == trials.loc[rated, "recording"].tolist()


@pytest.mark.parametrize("study", EVERY_WAY[:2], indirect=True)
def test_a_listener_in_mid_run_finishes_and_the_unsent_answer_is_saved(study, release, tmp_path, new_page):
    browser = json.loads((release / "browser.json").read_text())
    with Server(study) as server:
        stored = [{"name": name, "value": value} for name, value in browser["local_storage"].items()]
        origin = {"origin": server.url.rstrip("/"), "localStorage": stored}
        page = new_page(storage_state={"cookies": [], "origins": [origin]})
        page.context.add_cookies(
            [{"name": name, "value": value, "url": server.url} for name, value in browser["cookies"].items()]
        )
        take_study(page, server, link=server.url + browser["query"])
        assert "EARNED" in page.inner_text("#stage")
        dashboard = Dashboard(httpx.Client(base_url=server.url))
        assert dashboard.do("/sign-in", name="analyst", password=PASSWORD).signed_in

    new = exported(study, tmp_path / "export")
    assert new["listeners"].set_index("recruiter_id").loc["simulatedlast", "included"] == "true"
    recordings, values = browser["unsent"]["recordings"], browser["unsent"]["values"]
    unsent = new["trials"].query("listener == 'L0017'")
    unsent = unsent[unsent["recordings_shown"] == ";".join(recordings)]
    assert dict(zip(unsent["recording"], unsent["rating"], strict=True)) == {
        recordings[0]: values["intelligibility.0"],
        recordings[1]: values["intelligibility.1"],
        "": values["similarity"],
    }


def test_an_old_export_is_analysed(release, tmp_path):
    command("analyze", release / "export", "--out", tmp_path)
    sections = json.loads((tmp_path / "results.json").read_text("utf-8"))["sections"]
    questions = read(release / "export" / "codebook.csv").query("table == 'questions'")["name"]
    for question in questions:
        assert sections[question]["tables"], question


@pytest.mark.accent
@pytest.mark.skipif(not find_spec("TTS"), reason="the accent extra is not installed")
def test_an_old_accent_vector_loads(release):
    from soundalike.stimuli.accent.vector import load_vector

    vector = load_vector(release / "accent.safetensors")
    assert (vector.origin.accent, vector.origin.language, vector.steps) == ("French", "en", 3)
    assert vector.difference("h.0.attn.c_attn").tolist() == [[3, 4, 5], [6, 8, 10]]
