"""The gain from original to clone in scale points: for each listener, as in the paper, and on average.

A clone's baseline is the originals of its own speaker. Speakers who were never cloned are in no baseline.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from ..inference.answers import filled, present, trimmed, varying
from ..inference.means import Sampling
from ..inference.model_plan import ModelPlan
from ..models import Fit
from ..questions.described import KEY
from ..results import Figure, Question, Section, Table

MOST_DRAWN = 24


def analyse_gains(question: Question, plan: ModelPlan, fit: Fit | None) -> Section:
    if not varying(plan.data, "source") or question.follows_side:
        return Section()
    rows = plan.data.reset_index(drop=True)
    matched = list(_matched(rows))
    if not matched:
        return Section(
            notes=("No speaker was rated both as original and as clone, so there is no plain gain.",)
        )
    is_the_question = "source" in plan.factors
    caption = (
        "Mean gain in scale points: the clones' mean rating minus that of the same speakers' originals. The "
        "intervals allow for the listeners, speakers and recordings that were sampled."
    )
    mean_gains = _mean_gains(rows, matched, fit)
    section = Section(tables=(Table("gain", caption, mean_gains, folded=not is_the_question),))
    gains = _gain_per_listener(rows, matched)
    if gains.empty:
        return section + Section(notes=("No listener rated both originals and clones, so none has a gain.",))
    caption = (
        f"Each listener's gain in {question.label}: their mean rating of clones minus that of originals."
    )
    points, label = gains.rename(columns={"gain": "value"}), f"Gain in {question.label}"
    figure = Figure("gain", f"{caption} {KEY}", "listener_means", points, label, baseline=0)
    return section + Section(
        figures=(figure,) if is_the_question and len(matched) <= MOST_DRAWN else (),
        tables=(Table("gain_per_listener", caption, gains, folded=True),),
    )


Matched = tuple[pd.DataFrame, pd.DataFrame]
"""One condition's ratings of clones, and those of their originals. Each has a `weight`; both sum to 1."""


def _matched(rows: pd.DataFrame) -> Iterator[Matched]:
    """Originals that were rated apart from any clone serve every system that cloned their speaker."""
    conditions = present(rows, "speaker_set", "system")
    rows = rows[["listener", "source", "value", *conditions, *present(rows, "speaker")]]
    clones, originals = (rows[rows["source"] == source] for source in ("clone", "original"))
    keys = present(rows, "speaker_set")
    if filled(rows, "speaker").all():
        keys.append("speaker")
    if "system" in rows and originals["system"].isin(clones["system"].unique()).any():
        keys.append("system")
    voice = rows.groupby(keys or np.zeros(len(rows)), observed=True, dropna=False).ngroup()
    clones, originals = clones.assign(voice=voice), originals.assign(voice=voice)
    clones = clones[clones["voice"].isin(originals["voice"])]
    heard = originals["voice"].map(originals["voice"].value_counts())
    for _, own in clones.groupby(conditions or np.zeros(len(clones)), observed=True):
        # Each speaker weighs as much among the originals as among the clones.
        weight = originals["voice"].map(own["voice"].value_counts(normalize=True)) / heard
        yield own.assign(weight=1 / len(own)), originals.assign(weight=weight).dropna(subset="weight")


def _mean_gains(rows: pd.DataFrame, matched: list[Matched], fit: Fit | None) -> pd.DataFrame:
    conditions = present(rows, "speaker_set", "system")
    table = pd.concat([clones.head(1)[conditions] for clones, _ in matched], ignore_index=True)
    signed = [pd.concat([clones["weight"], -originals["weight"]]) for clones, originals in matched]
    stacked = pd.concat(signed, keys=range(len(signed)))
    places = (stacked.index.get_level_values(0), stacked.index.get_level_values(1))
    weights = sparse.csr_array((stacked.to_numpy(), places), shape=(len(signed), len(rows)))
    gain = weights @ rows["value"].to_numpy(float)
    margin = Sampling(fit, rows).margin(weights) if fit is not None and fit.converged else np.nan
    widest = rows["value"].max() - rows["value"].min()
    return table.assign(
        ratings=[len(part) for part in signed],
        listeners=[rows.loc[part.index, "listener"].nunique() for part in signed],
        estimate=gain,
        lower=np.maximum(gain - margin, -widest),
        upper=np.minimum(gain + margin, widest),
    )


def _gain_per_listener(rows: pd.DataFrame, matched: list[Matched]) -> pd.DataFrame:
    conditions = present(rows, "speaker_set", "system")
    parts = []
    for clones, originals in matched:
        own = clones.groupby(["listener", *conditions], observed=True).agg(clone=("value", "mean"))
        baseline = originals.groupby("listener", observed=True).agg(original=("value", "mean"))
        parts.append(own.reset_index().merge(baseline.reset_index(), on="listener"))
    gains = pd.concat(parts).sort_values(["listener", *conditions], ignore_index=True)
    return trimmed(gains.assign(gain=gains["clone"] - gains["original"]))
