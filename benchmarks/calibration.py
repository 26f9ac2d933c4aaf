"""How often the report's tests reject a true null hypothesis, and how often its intervals hold the truth.

    python benchmarks/calibration.py [SCENARIO ...] [--studies N] [--log FILE]

A scenario is a kind of answer in one of the designs of null_studies.py. `ratings/real` draws the speaker sets
at random over real ratings, and runs where REAL_RATINGS names the reference data's speech/trials.csv.
"""

import os
from functools import cache, partial

import null_studies as null
import numpy as np
import pandas as pd
from monte_carlo import covers, main, rejects

from soundalike.analysis.clones.distances import divergence_tests
from soundalike.analysis.inference.intervals import rank_correlation
from soundalike.analysis.questions.chance import between_conditions, rates_against
from soundalike.analysis.questions.numeric import analyse_numbers
from soundalike.analysis.ratings import analyse_ratings, concluded_effects
from soundalike.analysis.results import Options, Question

SEED = 20270104
"""Fixed before the first run. Methods were tried out with other seeds."""
SCALE = Question("rating", scale=tuple("12345"), type="scale")
"""Of a type that the paper does not have, so that no time goes to the published models."""
OPTIONS = Options()


def as_read(rows):
    """With the order of levels that reading a table gives."""
    orders = {"speaker_set": null.SETS, "system": null.SYSTEMS, "source": ("original", "clone")}
    return rows.assign(**{name: pd.Categorical(rows[name], orders[name]) for name in orders if name in rows})


def table(section, name):
    return next(table.rows for table in section.tables if table.name == name)


def p_of(effects, term):
    return [effect.p for effect in effects if effect.term == term and not effect.within]


def means_cover(means, truth):
    true = truth[list(means[truth.index.names].astype(str).itertuples(index=False))]
    return covers(means["lower"], means["upper"], true.to_numpy())


def conditions(section):
    """The tests that any rated or scored question gets."""
    within_systems = table(section, "speaker_set_within_system_concluding")
    joint = table(section, "joint_concluding").set_index("all_zero")["p"]
    outcomes = {
        "speaker sets": rejects(p_of(section.effects, "speaker_set")),
        "speaker sets in one system": rejects(within_systems["p"]),
        "speaker sets in any system, Holm": rejects(within_systems["p_holm"].min(), may_be_conservative=True),
    }
    if within_systems["p"].isna().all():  # Two speakers of a set to each system are too few for these tests.
        return {"speaker sets": outcomes["speaker sets"]}
    all_zero = joint.get("differences between speaker sets within systems", np.nan)
    return outcomes | {"speaker sets in all systems, F": rejects(all_zero)}


def ratings(design, random):
    rows = null.trials(design, random)
    section = analyse_ratings(as_read(rows.assign(rating=null.ratings(design, rows, random))), SCALE, OPTIONS)
    alike = [effect for effect in section.effects if effect.contrast == "c − b"]
    return conditions(section) | {
        "two equal systems": covers([e.lower for e in alike], [e.upper for e in alike], 0),
        "mean rating": means_cover(table(section, "means"), null.true_means(design, null.ratings)),
    }


@cache
def real_ratings():
    columns = ["listener", "speaker", "system", "stimulus", "rating"]
    return pd.read_csv(os.environ["REAL_RATINGS"], usecols=columns)


def ratings_of_real_speakers(random):
    rows = real_ratings()
    speakers = random.permutation(sorted(rows["speaker"].unique()))
    sets = np.where(rows["speaker"].isin(speakers[: len(speakers) // 2]), *null.SETS)
    effects = concluded_effects(rows.assign(speaker_set=sets), SCALE, OPTIONS)
    by_system = [effect.p for effect in effects if effect.within]
    return {
        "speaker sets": rejects(p_of(effects, "speaker_set")),
        "speaker sets in any system, Holm": rejects(min(by_system, default=np.nan), may_be_conservative=True),
    }


def gains(design, random):
    rows = null.with_both_recordings(null.trials(design, random), random)
    section = analyse_ratings(as_read(rows.assign(rating=null.ratings(design, rows, random))), SCALE, OPTIONS)
    truth = null.true_means(design, null.ratings, originals=True)
    gain = truth.xs("clone", level="source") - truth.xs("original", level="source")
    in_points = section.headlines[0].evidence if section.headlines else []
    on_first_hearings = table(section, "first_exposures_source_by_speaker_set_concluding")
    return {
        "gain between sets": rejects(p_of(section.effects, "source:speaker_set")),
        "gain between sets, first hearings": rejects(on_first_hearings["p"]),
        "mean rating": means_cover(table(section, "means"), truth),
        "mean gain": means_cover(table(section, "gain"), gain),
        "opening gain in points": covers(
            [e.lower for e in in_points], [e.upper for e in in_points], gain.mean()
        ),
    }


def choices(design, random):
    rows = null.trials(design, random)
    rows = as_read(rows.assign(success=null.successes(design, rows, random)))
    # The test against chance pools the conditions, so its truth is that of one system in one set.
    level = rows[(rows["system"] != "a") & (rows["speaker_set"] == null.SETS[0])]
    chance = null.true_means(design, null.successes)[null.SETS[0]].drop("a").mean()
    rate = rates_against(chance, {"accuracy": level}).rows
    section = between_conditions(rows, "accuracy", Question("choice", "categorical"), OPTIONS)
    return {
        "speaker sets": rejects(p_of(section.effects, "speaker_set")),
        "against chance": rejects(rate["p"]),
    }


def error_rates(design, random):
    rows = null.trials(design, random)
    rows = as_read(rows.assign(score=null.error_rates(design, rows, random), question="words"))
    section = analyse_numbers(rows, Question("words", "numeric", type="transcription"), OPTIONS)
    truth = null.true_means(design, null.error_rates)
    return conditions(section) | {"mean error rate": means_cover(table(section, "means"), truth)}


def distances(design, random):
    rows = as_read(null.distances(design, random))
    result = divergence_tests(rows)
    unrelated = null.effects(rows, random, "speaker") + random.normal(0, 0.5, len(rows))
    correlation = rank_correlation(rows["d_oc"], pd.Series(unrelated), rows["speaker"])
    return {
        "speaker sets": rejects(p_of(result.effects("divergence"), "speaker_set")),
        "divergence on average": rejects(result.overall_mean()["p"]),
        "divergence in any cell, Holm": rejects(
            result.cell_means()["p_holm"].min(), may_be_conservative=True
        ),
        "rank correlation": covers(correlation.lower, correlation.upper, 0),
    }


TRIED = {
    ratings: ("paper", "small-set-varies", "large-set-varies", "ceiling", "uneven", "crossed"),
    gains: ("paper", "small-set-varies", "ceiling"),
    choices: ("paper", "small-set-varies", "ceiling"),
    error_rates: ("paper", "small-set-varies", "ceiling"),
    distances: ("paper", "small-set-varies", "crossed"),
}
"""Each kind of answer, with the paper's design and those that are hardest for it."""
SCENARIOS = {
    f"{kind.__name__}/{name}": partial(kind, null.DESIGNS[name])
    for kind, names in TRIED.items()
    for name in names
}
if "REAL_RATINGS" in os.environ:
    SCENARIOS["ratings/real"] = ratings_of_real_speakers

if __name__ == "__main__":
    main(SCENARIOS, seed=SEED, studies=400, description=__doc__)
