"""Editing a study that has answers."""

import os
import pty
import subprocess

import httpx
import pandas as pd
import pytest
from sqlalchemy import text

from soundalike.app.exchange.export import collect
from soundalike.app.store.store import Store
from soundalike.app.workspace.publishing import edit_notes
from soundalike.app.workspace.serving import open_for_listeners
from soundalike.app.workspace.study import load_checked
from support.command import SOUNDALIKE
from support.dashboard import Dashboard, Served, text_of
from support.inline import command
from support.listening import lab_for
from support.server import Server
from support.studies import NO_SCREENING, tone_study, write_settings

CLEAR = ["Not clear", "Somwhat clear", "Very clear"]
CLONE, ORIGINAL = "spk0/alder/item0", "spk0/original/item0"


def settings(labels=CLEAR, **more):
    question = {"type": "scale", "name": "clear", "prompt": "How clear?", "labels": labels}
    return {"screening": NO_SCREENING, "blocks": [{"questions": [question], "practice": 0}], **more}


def answered(tmp_path, speakers=4, **given):
    folder = tone_study(tmp_path, design={"speakers": speakers}, **(given or settings()))
    with lab_for(folder) as lab:
        lab.finished()
    return folder


@pytest.fixture
def folder(tmp_path):
    return answered(tmp_path)


def relabel(folder, where, **cells):
    table = pd.read_csv(folder.stimuli, dtype=str)
    table.loc[table.eval(where), list(cells)] = list(cells.values())
    table.to_csv(folder.stimuli, index=False)


def swap_audio(folder, *recordings):
    files = pd.read_csv(folder.stimuli).set_index("recording").loc[list(recordings), "file"]
    one, other = (folder.root / file for file in files)
    first, second = one.read_bytes(), other.read_bytes()
    one.write_bytes(second)
    other.write_bytes(first)


def serve_again(folder, correction):
    """With one more listener. Returns the changes that were put to the experimenter."""
    asked = []
    ask = None if correction is None else lambda change: asked.append(change.summary) or correction
    open_for_listeners(load_checked(folder.root), ask).close()
    with lab_for(folder) as lab:
        lab.finished()
    return asked


def by_version(folder, column, where="rehearsal"):
    trials = collect(folder).trials.query(where)
    return [set(rows[column]) for _, rows in trials.groupby("design_version")]


@pytest.mark.parametrize(
    ("correction", "earlier"), [(True, "accented"), (False, "standard"), (None, "standard")]
)
def test_a_label_is_corrected_for_all_answers_or_kept_apart(folder, correction, earlier):
    relabel(folder, "speaker == 'spk0'", speaker_set="accented")
    asked = serve_again(folder, correction)
    summary = "The column speaker_set, for 3 recordings: “standard” becomes “accented”."
    assert asked == ([] if correction is None else [summary])
    theirs = "speaker.str.startswith('spk0')"
    assert by_version(folder, "speaker_set", theirs) == [{earlier}, {"accented"}]
    assert collect(folder).trials.groupby("speaker")["speaker_set"].nunique().max() == 1
    old, new = by_version(folder, "stimulus", theirs)
    assert old == (new if correction else {f"{id}_v1" for id in new})
    entry = collect(folder).audit.iloc[-1]
    assert (entry["action"], summary in entry["reason"]) == ("correct" if correction else "keep_apart", True)
    assert len(edit_notes(folder)) == (1 if correction is None else 0)
    assert len(serve_again(folder, True)) == (1 if correction is None else 0), "each is asked once"


@pytest.mark.parametrize(
    ("labels", "correction", "later"),
    [
        (["Not clear", "Somewhat clear", "Very clear"], True, "clear"),
        (["Crisp", "Middling", "Muddy"], False, "clear_v2"),
        (["Crisp", "Middling", "Muddy"], None, "clear_v2"),
        (CLEAR[::-1], True, "clear_v2"),
        ([*CLEAR, "Perfect"], True, "clear_v2"),
    ],
)
def test_other_words_are_pooled_only_as_a_correction_that_can_be_one(folder, labels, correction, later):
    write_settings(folder, **settings(labels))
    serve_again(folder, correction)
    assert by_version(folder, "question") == [{"clear"}, {later}]
    assert by_version(folder, "response", "rating == 2")[0] == {labels[1] if later == "clear" else CLEAR[1]}


@pytest.mark.parametrize("correction", [True, False])
def test_answers_about_a_replaced_recording_are_kept_apart_in_every_pair_that_had_it(folder, correction):
    swap_audio(folder, ORIGINAL, "spk1/original/item0")
    serve_again(folder, correction)
    suffix, pair = "" if correction else "_v1", f"clone == '{CLONE}'"
    assert by_version(folder, "original", pair) == [{ORIGINAL + suffix}, {ORIGINAL}]
    assert by_version(folder, "stimulus", pair) == [{CLONE + suffix}, {CLONE}]
    assert len(set.intersection(*by_version(folder, "stimulus"))) == (8 if correction else 4)


@pytest.mark.parametrize(("name", "stimuli"), [("ash", 4), ("yew", 8)])
def test_a_corrected_system_id_or_option_reaches_the_responses_too(tmp_path, name, stimuli):
    """A name that sorts after the other system's turns the pairs around, but no earlier answer."""

    def preferring(option):
        kind = {"type": "choice", "name": "kind", "prompt": "Which?", "options": [option, "Machine"]}
        block = {"present": "system_pairs", "questions": ["preference", kind], "practice": 0}
        return {"screening": NO_SCREENING, "blocks": [block]}

    folder = answered(tmp_path, **preferring("Hunam"))
    before = collect(folder).trials
    write_settings(folder, **preferring("Human"))
    relabel(folder, "system == 'alder'", system=name)
    relabel(folder, f"recording == '{CLONE}'", recording="renamed")
    serve_again(folder, True)
    after = collect(folder).trials.query("design_version == 1")
    assert (
        after["response"].tolist() == before["response"].replace({"alder": name, "Hunam": "Human"}).tolist()
    )
    assert (
        after["recordings_shown"].tolist()
        == before["recordings_shown"].str.replace(CLONE, "renamed").tolist()
    )
    assert set(after["question"]) == {"preference", "kind"}
    assert len(set(collect(folder).trials["stimulus"])) == stimuli
    assert set(after["tested_system"]) == set(before["tested_system"].replace("alder", name))


def test_a_correction_reaches_back_to_what_was_new_and_no_further(folder):
    for labels, correction in ((["a", "b", "c"], False), (["a", "B", "c"], True), (CLEAR, False)):
        write_settings(folder, **settings(labels))
        serve_again(folder, correction)
    assert by_version(folder, "question") == [{"clear"}, {"clear_v2"}, {"clear_v2"}, {"clear"}]
    assert by_version(folder, "response", "rating == 2") == [{CLEAR[1]}, {"B"}, {"B"}, {CLEAR[1]}]


def test_a_correction_reaches_a_recording_that_has_been_removed(folder):
    table = pd.read_csv(folder.stimuli)
    table[table["recording"] != CLONE].to_csv(folder.stimuli, index=False)
    relabel(folder, "speaker == 'spk0'", speaker_set="accented")
    serve_again(folder, True)
    assert by_version(folder, "speaker_set", "speaker == 'spk0'") == [{"accented"}] * 2


def test_an_id_that_comes_back_with_other_audio_is_another_recording(folder):
    whole, table = folder.stimuli.read_bytes(), pd.read_csv(folder.stimuli)
    table[table["recording"] != CLONE].to_csv(folder.stimuli, index=False)
    serve_again(folder, True)
    folder.stimuli.write_bytes(whole)
    swap_audio(folder, CLONE, "spk0/birch/item0")
    serve_again(folder, True)
    assert by_version(folder, "clone", "speaker == 'spk0' and system == 'alder'") == [
        {f"{CLONE}_v1"},
        {CLONE},
    ]


def test_nothing_is_asked_about_a_new_column_or_a_translation(folder):
    relabel(folder, "speaker == speaker", region="north")
    write_settings(
        folder, **settings([{"en": label, "zh": f"清楚{label}"} for label in CLEAR], languages=["en", "zh"])
    )
    assert serve_again(folder, False) == []
    assert by_version(folder, "region") == [{"north"}] * 2
    assert by_version(folder, "question") == [{"clear"}] * 2


def test_nor_about_anything_before_the_first_listener(tmp_path):
    folder = tone_study(tmp_path, **settings())
    open_for_listeners(load_checked(folder.root)).close()
    write_settings(folder, **settings(["Low", "High"]))
    assert serve_again(folder, False) == []
    assert by_version(folder, "question") == [{"clear"}]


def test_versions_that_were_stored_without_asking_keep_their_pooling(folder):
    write_settings(folder, **settings(["Crisp", "Middling", "Muddy"]))
    swap_audio(folder, CLONE, ORIGINAL)
    serve_again(folder, None)
    with Store(folder, write=True) as store:
        store.write(lambda transaction: transaction.execute(text("DELETE FROM edit")))
    old, new = by_version(folder, "stimulus")
    assert (by_version(folder, "question"), old) == ([{"clear"}] * 2, new)


def test_export_says_what_it_lacks_and_asks_in_a_terminal(folder, tmp_path):
    relabel(folder, "speaker == 'spk0'", speaker_set="accented")
    assert "is not published, so no answer has it" in command(
        "export", folder.root, "--out", tmp_path / "out"
    )
    ours, theirs = pty.openpty()
    os.write(ours, b"perhaps\nc\n")
    exporting = [*SOUNDALIKE, "export", folder.root, "--out", tmp_path / "out"]
    subprocess.run(exporting, stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL, check=True, timeout=120)
    assert os.read(ours, 10_000).decode().count("Which is it?") == 2
    trials = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert set(trials.query("speaker == 'spk0'")["speaker_set"]) == {"accented"}


def test_the_dashboard_asks_publishes_only_what_was_seen_and_lets_one_think_again(folder):
    with lab_for(folder) as lab:
        owner = Served(lab).owner
        write_settings(folder, **settings(["Crisp", "Middling", "Muddy"]))
        assert "“Not clear” becomes “Crisp”" in owner.text("/publish")
        assert "Say of each change" in text_of(owner.publish())
        assert "changed since" in text_of(owner.post("/publish", fingerprint="of another draft"))
        assert owner.publish(question_clear="correction").status_code == 303
        assert by_version(folder, "response", "rating == 2") == [{"Middling"}]
        owner.do("/publish/earlier", version=2, **{"question:clear": "new"})
        assert by_version(folder, "response", "rating == 2") == [{CLEAR[1]}]
        assert "Kept an edit apart" in owner.text("/audit")


def test_a_previewed_draft_reaches_no_listener_and_no_export(folder):
    before = collect(folder)
    with lab_for(folder) as lab:
        served = Served(lab)
        write_settings(folder, **settings(["Low", "High"], title="Next week"))
        link = served.owner.get("/publish/preview").headers["location"]
        visitor = served.browser().client
        assert "Next week" in visitor.get(link).text
        for other in ("/", link.replace("draft_key=", "draft_key=0"), link.replace("preview=", "p=")):
            assert "Next week" not in visitor.get(other).text
        query = httpx.URL(link).params
        consent = {"agreed": True, "language": "en", "version": int(query["draft"]), "new": True}
        assert visitor.post("/api/consent", params=query, json=consent).json()["key"]
        assert not visitor.post("/api/consent", params=query.set("preview", ""), json=consent).json()["key"]
    after = collect(folder)
    assert after.listeners.equals(before.listeners)
    assert after.codebook.equals(before.codebook)


def test_a_real_study_is_not_published_with_the_placeholder_consent(tmp_path):
    folder = tone_study(tmp_path, rehearsal=False, **settings())
    with lab_for(folder) as lab:
        owner = Served(lab).owner
        write_settings(folder, rehearsal=False, **settings(title="Another"))
        assert "still the placeholder" in text_of(owner.publish())
        write_settings(folder, rehearsal=True, **settings())
        assert "for good" in text_of(owner.publish())
        write_settings(folder, rehearsal=False, **settings(wording={"consent": "Our own."}))
        assert owner.publish().status_code == 303


def test_every_worker_gives_out_a_design_as_soon_as_it_is_published(postgres, tmp_path):
    folder = answered(tmp_path)
    with Server(folder, "--workers", 2) as server:
        owner = Dashboard(httpx.Client(base_url=server.url)).use_link(server.sign_in_link)
        write_settings(folder, **settings(["Low", "Middle", "High"], title="Second thoughts"))
        assert owner.publish(question_clear="correction").status_code == 303
        # Each has a connection of its own, which either worker may take.
        with httpx.Client(base_url=server.url, headers={"connection": "close"}) as visitor:
            assert all("Second thoughts" in visitor.get("").text for _ in range(20))
    assert server.log == ""
    assert by_version(folder, "response", "rating == 2") == [{"Middle"}]
