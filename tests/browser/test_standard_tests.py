"""The standard tests' templates, as blocks of one study, from `init` to the report."""

import httpx
import pandas as pd
import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.starter import Starter
from support.browser import DESKTOP, PHONE, agree, assert_usable, attempt_key, go_on, listen, shown_position
from support.ears import D_PRIME, QUALITY, SAME_SPEAKER_D_PRIME, SIDE_BIAS, Ear, write_recordings
from support.inline import command
from support.server import Server
from support.studies import NO_SCREENING

TRIALS = {
    "mos": 8,
    "smos": 8,
    "cmos": 6,
    "ab": 6,
    "abx": 12,
    "same-different": 24,
    "real-fake": 24,
    "mushra": 1,
}
LISTENERS = 12
ORDER = list(QUALITY)


def study_of_every_template(parent, trials):
    folder, yaml = StudyFolder(parent / "study"), YAML(typ="safe")
    command("init", folder.root, "--stimuli", write_recordings(parent), "--template", "mos", "--rehearsal")
    blocks = [
        {**yaml.load(Starter(name).text())["blocks"][0], "max_trials": count, "practice": 0}
        for name, count in trials.items()
    ]
    changes = {
        "blocks": blocks,
        "screening": NO_SCREENING,
        "languages": ["en"],
        "exclusions": {"timing": "flag"},
    }
    yaml.dump({**yaml.load(folder.settings), **changes}, folder.settings)
    return folder


def answer_by_ear(page, server, ear):
    position, sounds = shown_position(page), page.locator(".sound").count()
    urls = [f"{server.url}audio/{attempt_key(page)}/{position}/{slot}" for slot in range(sounds)]
    listen(page)
    values = ear.answers(page.locator("#stage").inner_html(), [page.request.get(url).body() for url in urls])
    for name, value in values.items():
        if name.startswith("mushra"):
            page.locator(f'[name="{name}"]').fill(value)
        else:
            page.locator(f'[name="{name}"][value="{value}"]').click()
    return values


def test_chromium_takes_each_template_on_a_phone_and_a_desktop(new_page, tmp_path):
    folder = study_of_every_template(tmp_path, dict.fromkeys(TRIALS, 1))
    with Server(folder) as server:
        for seed, device in enumerate((PHONE, DESKTOP)):
            page, ear, told = new_page(**device), Ear(seed), []
            page.on("response", lambda reply, told=told: told.append(f"{reply.url} {reply.headers}"))
            page.goto(server.url)
            agree(page)
            while shown_position(page) is not None:
                told.append(page.locator("#stage").inner_html())
                if answer_by_ear(page, server, ear) and device is PHONE:
                    assert_usable(page)
                go_on(page)
            expect(page.locator("[data-ending=completed]")).to_be_visible()
            secrets = (*ORDER, "anchor", "hidden_ref", "baseline", "spk")
            assert [word for word in secrets if word in " ".join(told)] == []
    command("export", folder.root, "--out", tmp_path / "out")
    trials = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert trials.groupby("block").size().to_dict() == {
        **{name.replace("-", "_"): 2 for name in TRIALS},
        "mushra": 12,
    }
    scores = trials.query("block == 'mushra'").groupby("system")["score"].mean()
    assert scores.nlargest(3).index.tolist() == ORDER[:3]
    assert scores.idxmin() == "low_anchor"


def take_by_ear(url, ear):
    """As the page's script does, without a browser, so that there can be many."""
    with httpx.Client(base_url=url, verify=False) as browser:
        browser.get("")
        state = browser.post("api/consent", json={"agreed": True, "language": "en", "version": 1}).json()
        while state["steps"]:
            step = state["steps"][0]
            values = ear.answers(step["html"], [browser.get(sound).content for sound in step["audio"]])
            answer = {"values": values, "listened_ms": 9000, "elapsed_ms": 9000}
            state = browser.put(f"api/{state['key']}/{step['position']}", json=answer).json()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A folder with the export, the report made from it, and the listeners' own record of detections."""
    parent = tmp_path_factory.mktemp("standard")
    folder = study_of_every_template(parent, TRIALS)
    ears = [Ear(seed) for seed in range(LISTENERS)]
    with Server(folder) as server:
        for ear in ears:
            take_by_ear(server.url, ear)
    detections = [detection for ear in ears for detection in ear.detections]
    pd.DataFrame(detections, columns=["question", "system", "signal", "said"]).to_csv(
        parent / "detections.csv"
    )
    command("export", folder.root, "--out", parent / "export")
    command("analyze", parent / "export", "--out", parent / "report")
    return parent


def table(results, name):
    return pd.read_csv(results / "report" / "tables" / f"{name}.csv")


def test_the_export_faces_the_systems_whichever_came_first(results):
    trials = pd.read_csv(results / "export" / "trials.csv")
    assert trials["listener"].nunique() == LISTENERS
    compared = trials.query("question == 'comparison'")
    planted = compared["tested_system"].map(QUALITY) - compared["baseline_system"].map(QUALITY)
    tested_first = compared["first_system"] == compared["tested_system"]
    assert tested_first.mean() == 0.5
    assert (compared["value"] == compared["rating"] - 4).all()
    for side in (tested_first, ~tested_first):
        assert compared["value"][side].corr(planted[side]) > 0.6
    assert [shown.split("/")[1] for shown in compared["recordings_shown"]] == list(compared["first_system"])
    detected = trials.query("question == 'real_fake'")
    assert (detected["signal"] == (detected["system"] != "original")).all()
    assert (detected["said_signal"] == (detected["response"] == "fake")).all()
    abx = trials.query("question == 'abx'")
    assert [shown.split(";")[2].split("/")[1] for shown in abx["recordings_shown"]] == list(abx["expected"])


@pytest.mark.parametrize("question", ["quality", "similarity", "comparison", "mushra"])
def test_the_report_gives_back_the_planted_order(results, question):
    systems = table(results, f"{question}_systems").sort_values("rank")
    assert [system for system in systems["system"] if system in ORDER] == ORDER


def test_the_report_gives_back_the_planted_signs_and_the_side_bias(results):
    scores = table(results, "comparison_scores")
    planted = scores["system"].map(QUALITY) - scores["baseline"].map(QUALITY)
    assert len(scores) == 6
    assert (scores["mean"] * planted > 0).all()
    assert scores["estimate"].tolist() == pytest.approx(planted.tolist(), abs=0.9)
    assert table(results, "comparison_side_bias").at[0, "estimate"] == pytest.approx(-SIDE_BIAS, abs=0.35)
    preferred = table(results, "preference_systems").set_index("system")["estimate"]
    assert (preferred.idxmax(), preferred.idxmin()) == ("original", "birch")


def test_the_report_finds_the_one_system_that_can_be_told_apart(results):
    pairings = table(results, "abx_systems")
    share = pairings.groupby(pairings["system"].str.contains("birch"))["share"].mean()
    assert share[True] > 0.8 > share[False]


@pytest.mark.parametrize(
    ("question", "planted"), [("real_fake", D_PRIME), ("same_different", SAME_SPEAKER_D_PRIME)]
)
def test_the_report_gives_back_the_hits_and_the_planted_d_prime(results, question, planted):
    systems = table(results, f"{question}_systems").set_index("system")
    own = pd.read_csv(results / "detections.csv").query("question == @question and signal")
    assert systems["hit_rate"].to_dict() == pytest.approx(own.groupby("system")["said"].mean().to_dict())
    errors = systems["d_prime"] - pd.Series(planted)
    assert abs(errors.mean(skipna=False)) < 0.8  # About four standard errors.
