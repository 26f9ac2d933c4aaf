import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from soundalike.analysis.report.page import page
from soundalike.app.exchange.dataset import Dataset
from soundalike.stimuli.errors import InputError
from support.simulated_results import (
    POINTS,
    accent_study,
    analysed,
    codebook,
    distances,
    only,
    paper_study,
    rows_of,
    section_of,
    speakers,
)

CELLS = speakers(per_set=3, crossed=True)
STUDY = only(paper_study(CELLS, listeners=8, excluded=2), "similarity")
TRIALS, DISTANCES = STUDY.trials, distances(CELLS)
ACCENTS, SCORES = accent_study(listeners=4, items=2)
ONE_RETAINED = STUDY.listeners.assign(included=STUDY.listeners["listener"] == TRIALS["listener"].iloc[0])


def cut(query):
    return {"dataset": Dataset(TRIALS.query(query)), "distances": DISTANCES.query(query)}


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"dataset": STUDY}, "There are no embedding distances"),
        ({"distances": DISTANCES}, "the listening test is left out"),
        ({"scores": SCORES[["recording", "wer"]]}, "no answers that match"),
        (cut("system == 'alder'"), "higher for standard speakers"),
        (cut("speaker_set == 'standard'"), "than for alder"),
        (cut("system != 'alder' or speaker_set == 'standard'"), "not estimable"),
        (cut("speaker == 's000'"), "at least three speakers"),
        (cut("(system == 'alder') == (speaker_set == 'standard')"), "may be due to either"),
        ({"dataset": Dataset(TRIALS.head(1)), "distances": DISTANCES}, "nothing to compare"),
        ({"dataset": Dataset(TRIALS.assign(rating=5)), "distances": DISTANCES}, "does not vary"),
        ({"dataset": Dataset(TRIALS.drop(columns="speaker")), "distances": DISTANCES}, "cannot be matched"),
        ({"distances": DISTANCES.assign(d_oc=np.nan)}, "is left out"),
        ({"dataset": replace(STUDY, listeners=STUDY.listeners.assign(included=False))}, "0 were retained"),
        ({"dataset": replace(STUDY, listeners=ONE_RETAINED)}, "holds for that person only"),
        (
            {"dataset": only(Dataset(ACCENTS.trials), "accent_identification")},
            "No codebook lists the options",
        ),
        ({"dataset": replace(ACCENTS, trials=ACCENTS.trials.groupby("question").head(1))}, "1 comment"),
    ],
)
def test_whatever_the_inputs_allow_is_reported_and_the_rest_is_explained(tmp_path, inputs, said):
    report = analysed(tmp_path, **inputs)
    html = page(report, {figure.name: b"" for section in report.sections for figure in section.figures})
    assert said in html
    assert not re.search(r"\b(nan|None|inf)\b", html)


def test_practice_trials_and_excluded_listeners_stay_out_of_the_models(tmp_path):
    trials = pd.concat([TRIALS, TRIALS.assign(kind="practice"), TRIALS.assign(kind="anchor")])
    assert {model.fit.rows for model in analysed(tmp_path, replace(STUDY, trials=trials)).models} == {8 * 18}


def test_a_gain_between_different_sentences_is_pointed_out(tmp_path):
    trials = only(paper_study(CELLS, listeners=4), "intelligibility").trials
    named_by_hand = trials.assign(original="take " + trials["speaker"])
    assert not any("different sentences" in note for note in analysed(tmp_path, Dataset(named_by_hand)).notes)
    both_new = trials["sentence_exposure"].mask(trials["speaker"] == "s000", 1)
    report = analysed(tmp_path, Dataset(trials.assign(sentence_exposure=both_new)))
    assert any(note.startswith("In 3 pairs, original and clone say different") for note in report.notes)


def test_the_reference_set_turns_every_contrast_and_changes_no_test(tmp_path):
    usual, turned = (
        analysed(tmp_path, STUDY, distances=DISTANCES, reference_set=s) for s in (None, "standard")
    )
    for name in ("similarity", "distances"):
        before, after = (section_of(report, name).effects[0] for report in (usual, turned))
        assert (before.contrast, after.contrast) == ("standard − accented", "accented − standard")
        assert (after.estimate, after.p) == pytest.approx((-before.estimate, before.p), rel=1e-3)


def test_a_column_of_the_listeners_can_be_a_term(tmp_path):
    study = only(paper_study(CELLS, listeners=24), "similarity")
    dialects = study.listeners.assign(dialect=["北方", "南方"] * 12)
    southern = study.trials["listener"].isin(dialects["listener"][1::2])
    trials = study.trials.assign(rating=(study.trials["rating"] - 2 * southern).clip(lower=1))
    report = analysed(tmp_path, Dataset(trials, dialects), terms=["dialect"])
    row = rows_of(report, "similarity_dialect_concluding").iloc[0]
    assert row["contrast"] == "南方 − 北方"
    assert row["upper"] < -1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": ["age_grup"]}, "Did you mean age_group"),
        ({"terms": ["rating"]}, "rating cannot be a model term"),
        ({"reference_set": "native"}, "Choose from accented or standard"),
    ],
)
def test_a_mistaken_name_gets_its_remedy(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        analysed(tmp_path, STUDY, **options)


def test_names_that_make_the_same_file_name_are_kept_apart(tmp_path):
    both = pd.concat([DISTANCES.assign(encoder="../models/a"), DISTANCES.assign(encoder="models:a")])
    names = [
        table.name for section in analysed(tmp_path, distances=both).sections for table in section.tables
    ]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"\w+", name) for name in names)


def test_a_warning_stays_with_the_model_that_it_is_about(tmp_path):
    trials = only(paper_study(CELLS, listeners=6), "intelligibility").trials
    always_second = (trials["system"] == "alder") & (trials["speaker_set"] == "standard")
    exposure = trials["sentence_exposure"].mask(always_second, 1.0 + (trials["source"] == "clone"))
    section = section_of(
        analysed(tmp_path, Dataset(trials.assign(sentence_exposure=exposure))), "intelligibility"
    )
    warned = [model.title for model in section.models if any("Empty cell" in note for note in model.notes)]
    assert warned == ["Intelligibility, first hearings only"]
    assert not any("Empty cell" in note for note in section.notes)


@pytest.mark.parametrize(
    ("prompt", "tested"), [("How does B sound compared with A?", False), ("How alike are A and B?", True)]
)
def test_an_old_exports_scale_is_not_tested_if_its_wording_names_a_side(tmp_path, prompt, tested):
    trials = TRIALS.assign(question="pair", side="")
    questions = codebook([("pair", "scale", "ordinal", POINTS)]).assign(description=prompt)
    section = section_of(analysed(tmp_path, Dataset(trials, None, questions)), "pair")
    assert bool(section.effects) == tested
    assert ("compares the second sound with the first" in section.findings[0]) != tested
