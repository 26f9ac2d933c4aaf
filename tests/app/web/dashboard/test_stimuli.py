import re
from dataclasses import replace
from pathlib import Path

from soundalike.app.exchange.tables import write_table
from soundalike.app.store.dashboard.searching import folded
from soundalike.app.web.dashboard.stimuli import _mentions
from soundalike.app.workspace.provenance import PAIR_DISTANCES
from soundalike.app.workspace.study import load_study
from support.dashboard import Served
from support.designs import design_of, recording
from support.listening import lab_for
from support.studies import NO_SCREENING, write_settings


def rating(similarity):
    """Originals get 2 and clones 5 for intelligibility, on whichever side they are."""

    def behave(step):
        each = {
            f"intelligibility.{n}": "2" if "original" in id else "5" for n, id in enumerate(step.recordings)
        }
        own = similarity if "alder" in (step.stimulus or "") else 3
        return {"values": {**each, "similarity": str(own)}} if step.kind == "test" else {}

    return behave


def test_results_wait_for_a_click_until_the_study_closes_and_count_only_the_retained(serve, database):
    served = serve()
    owner = served.owner
    for similarity in (1, 4, 4, 5):
        last = served.lab.finished(behave=rating(similarity))
    owner.do(f"/listeners/{last}/decision", decision="exclude", reason="a test run")
    for state in ("open", "paused"):
        owner.do("/state", state=state)
        assert not re.search(
            r"\d\.\d\d| · \d", owner.text() + owner.text("/results") + owner.text("/stimuli")
        )

    results = owner.text("/results", reveal=1)
    assert "accented alder 3 3.00 1 · 0 · 0 · 2 · 0 accented birch 3 3.00 0 · 0 · 3 · 0 · 0" in results
    assert "standard birch birch 3 5.00 0 · 0 · 0 · 0 · 3 standard birch original 3 2.00" in results
    stimuli = owner.do("/state", state="closed").text("/stimuli", text="ALDER standard")
    assert "1 stimulus." in stimuli
    assert (
        "intelligibility of original: mean 2.00 0 · 3 · 0 · 0 · 0 similarity: mean 3.00 1 · 0 · 0 · 2"
        in stimuli
    )


def test_each_button_plays_the_file_that_listeners_hear(serve):
    served = serve()
    page = served.owner.get("/stimuli", text="spk1/birch").text
    paths = load_study(served.folder.root).recordings.set_index("recording")["path"]
    played = [served.owner.client.get(url).content for url in re.findall(r'data-play="(.*?)"', page)]
    assert played == [Path(paths[f"spk1/{system}/item0"]).read_bytes() for system in ("original", "birch")]
    for other in ("..%2Fsecret", "0"):
        assert served.owner.client.get(f"/dashboard/audio/{other}", follow_redirects=True).status_code == 404


def test_distances_appear_while_serving_unless_they_are_of_other_audio_or_unreadable(serve):
    served = serve()
    folder, owner = served.folder, served.owner
    study = load_study(folder.root)
    table = PAIR_DISTANCES.stamped(study, study.pairs[["stimulus"]].assign(encoder="ecapa", distance=0.125))
    write_table(table, folder.pair_distances)
    folder.distances.write_text("speaker,system,d_oo,d_oc\nspk0,alder,0.1,0.375\n")
    assert "0.125 ecapa, this pair 0.375 distance, the speaker" in owner.text("/stimuli")

    write_table(table.assign(audio_hash="of other audio"), folder.pair_distances)
    page = owner.text("/stimuli")
    assert ("0.125" in page, "0.375" in page, "older than the audio" in page) == (False, True, True)

    folder.distances.write_text("speaker,system\nspk0,alder\n")
    assert "there is no column d_oo" in owner.text("/stimuli")


def test_ratings_on_two_different_scales_are_never_pooled(study):
    folder = study()
    with lab_for(folder) as lab:
        lab.finished(behave=rating(5))
    questions = ["intelligibility", {"type": "similarity", "labels": ["different", "the same"]}]
    write_settings(folder, screening=NO_SCREENING, blocks=[{"questions": questions}])
    with lab_for(folder) as lab:
        lab.finished()
        results = Served(lab).owner.text("/results", reveal=1)
    assert "The scale or wording of similarity changed" in results
    assert ("Intelligibility Speaker set" in results, "Similarity Speaker set" in results) == (True, False)


def test_search_finds_a_speaker_whose_recordings_have_their_own_ids():
    own = [
        replace(recording("Émilie", system, "x"), id=f"take{n}") for n, system in enumerate(("original", "A"))
    ]
    (pair,) = design_of(own).stimuli["pairs"]
    assert _mentions(folded("ÉMILIE take0").split(), "pairs", pair)
    assert not _mentions(["emil", "take2"], "pairs", pair)
