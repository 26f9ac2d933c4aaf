"""A sweep of two accents, their mixes and the base, with planted answers and scores."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from soundalike.app.exchange.dataset import Dataset
from soundalike.app.exchange.tables import write_table
from support.simulated_results import analysed, codebook, rows_of, section_of

OPTIONS = ["American", "British", "Spanish"]
MIXES = [(0, 0), (0.5, 0), (1, 0), (0, 0.5), (0, 1), (0.3, 0.7), (0.5, 0.5), (0.7, 0.3)]
"""The α of Spanish and of British."""
SLOPES = {"accents": 0.8, "languages": 0.4}


def recordings(order=("Spanish", "British")):
    rows = []
    for (spanish, british), item in product(MIXES, range(6)):
        alphas = {"Spanish": spanish, "British": british}
        mix = {accent: alphas[accent] for accent in order if alphas[accent]}
        system = "+".join(f"{accent}_{alpha}" for accent, alpha in mix.items()) or "American"
        rows.append(
            {
                "recording": f"voice/{system}/{item}",
                "system": system,
                "item": f"line{item}",
                "accent": "+".join(mix) or "American",
                "alpha": np.nan if len(mix) > 1 else spanish + british,
                "alpha_Spanish": spanish,
                "alpha_British": british,
                "settings": json.dumps({"vectors": {name: {"alpha": alpha} for name, alpha in mix.items()}}),
                "wer": 0.1 * spanish + 0.01 * item,
            }
        )
    return pd.DataFrame(rows).assign(speaker="voice")


def accent_scores(stimuli):
    return pd.concat(
        pd.DataFrame({"recording": stimuli["recording"], "classifier": classifier, "accent": accent}).assign(
            probability=0.05 + slope * stimuli[f"alpha_{accent}"], similarity=stimuli[f"alpha_{accent}"] / 2
        )
        for (classifier, slope), accent in product(SLOPES.items(), OPTIONS[1:])
    )


def answers(stimuli, heard):
    """Seven of eight listeners name the accent `heard`, and one names the next."""
    rows = stimuli.assign(heard=heard).merge(pd.DataFrame({"number": range(8)}), how="cross")
    wrong = rows["heard"].map(dict(zip(OPTIONS, np.roll(OPTIONS, 1), strict=True)))
    rows = rows.assign(listener="L" + rows["number"].astype(str), stimulus=rows["recording"], kind="test")
    rows = rows.assign(source="clone", rehearsal=True).drop(columns="wer")
    named = rows.assign(
        question="accent_identification",
        response=rows["heard"].where(rows["number"] > 0, wrong),
        expected=rows["accent"].where(rows["accent"].isin(OPTIONS), ""),
    )
    strength = 1 + 4 * (rows["alpha_Spanish"] + rows["alpha_British"]) if "alpha_Spanish" in rows else 3
    noise = np.random.default_rng(1).normal(0, 0.7, len(rows))
    rated = rows.assign(question="accent_strength", rating=(strength + noise).round().clip(1, 5))
    questions = [
        ("accent_identification", "accent_identification", "categorical", OPTIONS),
        ("accent_strength", "accent_strength", "ordinal", list("12345")),
    ]
    return Dataset(pd.concat([named, rated], ignore_index=True), None, codebook(questions))


def strongest(stimuli):
    heard = np.where(stimuli["alpha_Spanish"] > stimuli["alpha_British"], "Spanish", "British")
    return pd.Series(heard, stimuli.index).mask(stimuli["system"] == "American", "American")


def report_on(folder, stimuli, **options):
    write_table(accent_scores(stimuli), folder / "accent_scores.csv")
    return analysed(folder, answers(stimuli, strongest(stimuli)), scores=stimuli, **options)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return report_on(tmp_path_factory.mktemp("sweep"), recordings(), terms=["alpha"])


def test_each_accent_is_set_against_the_base_by_each_classifier(report):
    table = rows_of(report, "alpha_accents").set_index(["accent", "alpha"])
    for accent, (classifier, slope) in product(OPTIONS[1:], SLOPES.items()):
        curve = table.loc[accent, f"Accent probability by {classifier}"]
        assert curve.to_dict() == pytest.approx({alpha: 0.05 + slope * alpha for alpha in (0, 0.5, 1)})
    assert table.loc["Spanish", "Word error rate"].tolist() == pytest.approx([0.025, 0.075, 0.125])


def test_the_base_is_the_reference_of_the_figure_along_alpha(report):
    figure = section_of(report, "alpha").figures[0]
    points = figure.data.query("panel == 'Accent probability by accents'")
    assert points["baseline"].tolist() == pytest.approx([0.05] * 6)
    assert points.query("x == 0")["series"].tolist() == ["British", "Spanish"]


def test_a_mix_keeps_each_accents_coefficient_and_score(report):
    table = rows_of(report, "alpha_mixes").set_index(["measure", "mix", "accent"])
    scored = table.loc["accent probability by accents"]
    assert scored.loc["British 0.7 + Spanish 0.3", "in_the_mix"].tolist() == pytest.approx([0.61, 0.29])
    assert scored.loc["British 0.3 + Spanish 0.7", "in_the_mix"].tolist() == pytest.approx([0.29, 0.61])
    assert scored.loc["British 0.5 + Spanish 0.5", "alone"].tolist() == pytest.approx([0.45, 0.45])
    named = table.loc["share of accent identification answers that name the accent"]
    assert named.loc["British 0.3 + Spanish 0.7", "in_the_mix"].tolist() == [1 / 8, 7 / 8]
    assert any(
        "by languages was above the base model's for British in all of its mixes and for Spanish in all"
        in finding
        for finding in section_of(report, "alpha").findings
    )
    quality = rows_of(report, "alpha_mix_quality").set_index("speech")["word error rate"]
    assert quality[["base model", "British 0.3 + Spanish 0.7"]].tolist() == pytest.approx([0.025, 0.095])


def test_one_accent_rises_as_the_other_falls_in_the_figure_of_mixes(report):
    points = section_of(report, "alpha").figures[1].data.query("panel == 'Accent probability by accents'")
    curves = points.pivot(index="x", columns="series", values="estimate")
    assert curves.index.tolist() == [0, 0.3, 0.5, 0.7, 1]
    assert curves["British"].tolist() == pytest.approx(0.05 + 0.8 * curves.index)
    assert curves["Spanish"].tolist() == pytest.approx(0.85 - 0.8 * curves.index)


def as_released(stimuli):
    """0.1.0 spoke α = 0 once for each vector, gave a mix its first α, and gave the base none."""
    base = stimuli[stimuli["system"] == "American"]
    zeros = [
        base.assign(system=f"{accent}_0", accent=accent, recording=base["recording"] + accent)
        for accent in OPTIONS[1:]
    ]
    first = [
        next(iter(json.loads(text)["vectors"].values()), {}).get("alpha") for text in stimuli["settings"]
    ]
    return pd.concat([stimuli.assign(alpha=first), *zeros], ignore_index=True)


@pytest.mark.parametrize("labelled", [lambda stimuli: stimuli, as_released])
def test_the_effect_of_alpha_does_not_depend_on_the_order_of_the_vectors(tmp_path, labelled):
    estimates = []
    for order in (("Spanish", "British"), ("British", "Spanish")):
        report = report_on(tmp_path / order[0], labelled(recordings(order)), terms=["alpha"])
        estimates += [effect.estimate for effect in section_of(report, "accent_strength").effects]
    assert estimates[0] > 0
    assert estimates == pytest.approx([estimates[0]] * 2)


def test_three_copies_of_the_base_have_one_right_answer_and_a_summed_probability_is_dropped(tmp_path):
    stimuli = as_released(recordings())
    heard = strongest(stimuli).mask(stimuli["alpha"] == 0, "American")
    dataset = answers(stimuli, heard)
    own_columns = ["alpha_Spanish", "alpha_British"]
    dataset = Dataset(dataset.trials.drop(columns=own_columns), None, dataset.codebook)
    scores = stimuli.assign(accent_probability=0.05 + 0.8 * stimuli[own_columns].sum(axis=1))
    report = analysed(tmp_path, dataset, scores=scores.drop(columns=own_columns))
    confusion = rows_of(report, "accent_identification_confusion").set_index("intended")[OPTIONS]
    assert np.trace(confusion.loc[OPTIONS]) / confusion.to_numpy().sum() == 7 / 8
    means = rows_of(report, "scores_means").set_index("system")["accent probability"]
    assert means.dropna().index.tolist() == ["British_0.5", "British_1", "Spanish_0.5", "Spanish_1"]
    assert "Spanish_0" not in means
    assert "British 0.7 + Spanish 0.3" in set(rows_of(report, "alpha_mixes")["mix"])
    curve = rows_of(report, "alpha_accents").query("accent == 'Spanish'")["Accent probability"]
    assert curve.tolist() == pytest.approx([0.05, 0.45, 0.85])
