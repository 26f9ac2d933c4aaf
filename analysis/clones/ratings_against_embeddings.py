"""Effects on similarity as listeners heard them, beside the same effects as each encoder measured them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.answers import trimmed, varying
from ..models import Fit
from ..ratings import concluded_effects
from ..report.findings import Evidence, Finding, joined
from ..report.wording import capital, number
from ..results import Effect, Figure, Options, Question, Section, Table
from .correlations import shared_keys
from .distances import DISTANCE

LISTENERS, SIMILARITY = "Listeners", "similarity, in logits"
COVARIATE = "clone_distance"
MOST_DRAWN = 20


def compare_effects(heard: Sequence[Effect], measured: Mapping[str, Sequence[Effect]]) -> Section:
    """The contrasts that at least two sources have. `measured` holds each encoder's effects."""
    rows = [{**asdict(effect), "source": LISTENERS, "measure": SIMILARITY} for effect in heard]
    rows += [
        {**asdict(e), "source": name or "Encoder"} for name, effects in measured.items() for e in effects
    ]
    if not rows:
        return Section()
    table = pd.DataFrame(rows)
    table["effect"] = table["contrast"] + table["within"].map(lambda name: name and f", in {name}")
    table = table[table.groupby(["term", "effect"])["source"].transform("nunique") > 1]
    if table.empty:
        return Section()
    table = table.iloc[pd.factorize(table["effect"])[0].argsort(kind="stable")]
    caption = "Each effect with its 95% interval, on each measure's own scale."
    if heard:
        caption += (
            " A more faithful clone has a higher similarity and a lower distance, so listeners and an "
            "encoder agree when their signs are opposite."
        )
    drawn = table[table["effect"].isin(table["effect"].unique()[:MOST_DRAWN])]
    points = drawn.assign(row=drawn["effect"], panel=drawn["measure"].map(capital), series=drawn["source"])
    columns = ["effect", "source", "measure", "estimate", "lower", "upper"]
    note = (
        "An effect that is reliable on one measure and not on another is not, by that alone, evidence that "
        "the measures differ. Compare the intervals."
    )
    return Section(
        findings=_on_speaker_sets(table),
        notes=(note,),
        figures=(Figure("effects", caption, "forest", points),),
        tables=(Table("effects", caption, table[columns], "concluding", folded=True),),
    )


def _on_speaker_sets(table: pd.DataFrame) -> tuple[Finding, ...]:
    """The paper's question: is the difference between speaker sets that listeners hear also measured?"""
    overall = table[(table["term"] == "speaker_set") & (table["within"] == "")]
    overall = overall[overall["measure"].isin([SIMILARITY, DISTANCE])]
    if overall["contrast"].nunique() != 1:
        return ()
    clauses = []
    for source, estimate, lower, upper in overall[["source", "estimate", "lower", "upper"]].to_numpy():
        what, decimals = (" logits of rated similarity", 2) if source == LISTENERS else (" in distance", 3)
        what += "" if source in (LISTENERS, "Encoder") else f" by {source}"
        limits = Evidence(lower=lower, upper=upper, decimals=decimals)
        clauses.append(Finding(f"{number(estimate, decimals)}{what} ", limits))
    return (Finding(f"The difference {overall['contrast'].iloc[0]} was ", joined(clauses), "."),)


def adjust_for_distance(
    answers: pd.DataFrame,
    question: Question,
    heard: Sequence[Effect],
    distances: pd.DataFrame,
    options: Options,
    start: Fit | None = None,
) -> Section:
    """The difference between speaker sets, before and after d_oc joins the concluding model."""
    keys = shared_keys(answers, distances)
    if not keys:
        return Section()
    with_distance = replace(options, terms=(*options.terms, COVARIATE))
    rows, notes = [], []
    for encoder, own in distances.dropna(subset="d_oc").groupby("encoder", sort=False):
        covariate = own[keys].assign(**{COVARIATE: own["d_oc"]})
        matched = trimmed(answers.drop(columns=COVARIATE, errors="ignore").merge(covariate, on=keys))
        if not varying(matched, "speaker_set"):
            continue
        try:
            before = (
                heard
                if len(matched) == len(answers)
                else concluded_effects(matched, question, options, start)
            )
            after = concluded_effects(matched, question, with_distance, start)
        except InputError as error:
            notes.append(f"The adjustment for distance is left out. {error}")
            continue
        reliability = own["reliability"].mean() if "reliability" in own else float("nan")
        rows += [
            {"encoder": encoder, "contrast": effect.contrast, "model": model, "estimate": effect.estimate}
            | {"lower": effect.lower, "upper": effect.upper, "reliability_of_distance": reliability}
            for model, effects in (("without distance", before), ("adjusted for distance", after))
            for effect in effects
            if effect.term == "speaker_set" and not effect.within
        ]
    caption = (
        f"The difference in similarity between speaker sets, in logits, adjusted for {DISTANCE}. This is "
        "descriptive: a distance with imperfect split-half reliability removes only part of what it stands "
        "for, so a difference that remains does not show that listeners hear something the encoder misses."
    )
    return Section(notes=tuple(notes), tables=(Table("adjusted", caption, pd.DataFrame(rows), folded=True),))
