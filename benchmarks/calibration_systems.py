"""Error rates of the standard listening tests' conclusions and intervals, in simulated studies.

    python benchmarks/calibration_systems.py [SCENARIO ...] [--studies 400] [--log FILE]

The studies come from listening_tests.py, and every paired trial has a side bias unless its name says not.
"""

from functools import partial
from itertools import combinations

import listening_tests as simulated
import numpy as np
import pandas as pd
from listening_tests import AB_CUTS, CMOS_CUTS, Panel
from monte_carlo import covers, main, rejects

from soundalike.analysis.inference.model_plan import plan_model
from soundalike.analysis.questions import mushra
from soundalike.analysis.questions.abx import analyse_abx
from soundalike.analysis.questions.comparison import analyse_comparison
from soundalike.analysis.questions.detection import analyse_detection
from soundalike.analysis.questions.pairings import SideBias, with_pairings
from soundalike.analysis.questions.preference import analyse_preference
from soundalike.analysis.results import Options, Question, Section, Table
from soundalike.analysis.systems.measures import compare_measures
from soundalike.analysis.systems.table import analyse_systems

SEED = 20270116
"""Fixed before the first run, and used for nothing else."""
PANELS = {
    "crossed": Panel(listeners=30, speakers=10, sentences=5, pages=6),
    "uneven": Panel(listeners=24, speakers=6, sentences=5, pages=6, uneven=True),
    "ceiling": Panel(listeners=20, speakers=1, sentences=20, pages=8),
}
"""In the last, one voice says every sentence, and the systems lie near the top or far apart."""
LEAN = 0.3
MOS = Question("q", "ordinal", tuple("12345"))
CMOS = Question("q", "ordinal", tuple("1234567"), "comparison", tuple(range(-3, 4)))
TWINS = {"a", "b"}
"""The two systems that are truly equal."""


def tables_of(section):
    return {table.name: table.rows for table in section.tables}


def twins(pairs):
    return pairs[pairs["system"].isin(TWINS) & pairs["other"].isin(TWINS)]


def of_systems(tables, truth):
    systems, gaps = tables["systems"], tables["from_real_speech"]
    return {
        "two equal systems": rejects(twins(tables["pairs"])["p"]),
        "mean": covers(systems["lower"], systems["upper"], systems["system"].map(truth)),
        "distance from real speech": covers(
            gaps["lower"], gaps["upper"], gaps["system"].map(truth) - truth["original"]
        ),
        "equivalence at the margin": rejects(gaps.loc[gaps["system"].isin(TWINS), "p_equivalence"]),
    }


def mos(design, random):
    qualities = {"original": 1.0, "a": 0.3, "b": 0.3, "c": -0.4, "d": -1.2}
    if design == "ceiling":
        qualities = {"original": 2.9, "a": 2.2, "b": 2.2, "c": 1.6, "d": 1.0}
    rows, truth = simulated.rated(PANELS[design], qualities, random)
    plan, options = plan_model(rows), Options(margin=truth["original"] - truth["a"])
    return of_systems(tables_of(analyse_systems(rows, MOS, plan, plan.ordinal_fit(), options)), truth)


def thirty_equal_systems(random):
    panel = Panel(listeners=40, speakers=4, sentences=5, pages=2)
    rows, _ = simulated.rated(panel, {f"s{number}": 0.3 for number in range(30)}, random)
    plan = plan_model(rows)
    tables = tables_of(analyse_systems(rows, MOS, plan, plan.ordinal_fit(), Options()))
    return {
        "any difference": rejects(float(tables["systems"]["group"].eq("a").all()), may_be_conservative=True),
        "two equal systems": rejects(tables["pairs"]["p"]),
    }


def mushra_scores(design, random):
    qualities = {"original": 140, "a": 60, "b": 60, "c": 45, "anchor": 0}
    if design == "ceiling":
        qualities |= {"a": 90, "b": 90}
    rows, truth = simulated.mushra(PANELS[design], qualities, random)
    plan, options = plan_model(rows, preset=mushra.PRESET), Options(margin=truth["original"] - truth["a"])
    question = Question("q", "numeric", values=mushra.SCALE)
    return of_systems(
        tables_of(analyse_systems(rows, question, plan, plan.linear_fit("score"), options)), truth
    )


def contest(design):
    """Qualities and pairings: all pairs, or for the uneven panel all against one baseline."""
    gap = 1.8 if design == "ceiling" else 0.6
    qualities = {"a": gap, "b": gap, "c": 0, "d": 0}
    pairings = [(name, "d") for name in "abc"] if design == "uneven" else list(combinations("abcd", 2))
    return qualities, pairings, np.array([qualities[one] - qualities[other] for one, other in pairings])


def of_pairings(design, tables, tests, cuts, scale):
    """`scale` turns steps from the middle into the table's units. `tests` is in the order of the pairings."""
    advantages = contest(design)[2]
    first, second = (
        np.array([simulated.true_step(PANELS[design], advantage + lean, cuts) for advantage in advantages])
        for lean in (LEAN, -LEAN)
    )
    side, pairs = tables["side_bias"], tables["pairs"]
    equal = pairs[pairs["system"].isin(TWINS) == pairs["other"].isin(TWINS)]
    per_step = 100 * (scale(1) - scale(0)) if scale(0) else 1
    return {
        "a pairing of equals": rejects(tests["p"][advantages == 0]),
        "a pairing's score": covers(tests["lower"], tests["upper"], scale((first + second) / 2)),
        "equals in the ranking": rejects(equal["p"]),
        "side bias": covers(side["lower"], side["upper"], per_step * np.mean(first - second) / 2),
    }


def without_side_bias(rows):
    return rejects(SideBias.of(with_pairings(rows)).test["p"])


def cmos(design, random):
    panel, (qualities, pairings, advantages) = PANELS[design], contest(design)
    rows = simulated.signed_ratings(panel, qualities, pairings, LEAN, random)
    margin = np.mean(
        [simulated.true_step(panel, advantages.max() + lean, CMOS_CUTS) for lean in (LEAN, -LEAN)]
    )
    tables = tables_of(analyse_comparison(rows, CMOS, Options(margin=margin)))
    tests = tables["scores"].sort_values(["system", "baseline"])
    return of_pairings(design, tables, tests, CMOS_CUTS, lambda step: step) | {
        "equivalence at the margin": rejects(tests["p_equivalence"][advantages > 0]),
        "no side bias": without_side_bias(simulated.signed_ratings(panel, qualities, pairings, 0, random)),
    }


def ab(design, random):
    panel, (qualities, pairings, _) = PANELS[design], contest(design)
    rows = simulated.preferences(panel, qualities, pairings, LEAN, random)
    tables = tables_of(analyse_preference(rows, Question("q", "categorical"), Options()))
    unbiased = simulated.compared(panel, qualities, pairings, 0, AB_CUTS, random)
    return of_pairings(design, tables, tables["shares"], AB_CUTS, lambda step: (step + 1) / 2) | {
        "no side bias": without_side_bias(unbiased.assign(value=unbiased["step"]))
    }


def abx(design, random):
    panel, separations = PANELS[design], {"same": 0, "apart": 1.5 if design == "ceiling" else 0.6}
    rows = simulated.abx(panel, separations, LEAN, random)
    table = tables_of(analyse_abx(rows, Question("q", "categorical"), Options()))["systems"].set_index(
        "system"
    )
    same, apart = table.loc["same"], table.loc["apart"]
    share, d_prime = simulated.true_abx(panel, separations["apart"], LEAN)
    return {
        "against chance": rejects(same["p"]),
        "share correct": covers(apart["lower"], apart["upper"], share),
        "d′": covers(apart["d_prime_lower"], apart["d_prime_upper"], d_prime),
    }


def detection(design, random):
    d_prime = 2.5 if design == "ceiling" else 1.2
    truth, criterion = pd.Series({"a": d_prime, "b": d_prime, "c": 0}), 0.9
    rows = simulated.detected(PANELS[design], truth.to_dict(), criterion, random)
    tables = tables_of(analyse_detection(rows, Question("q", "categorical", type="real_fake"), Options()))
    table = tables["systems"].set_index("system").loc[truth.index]
    return {
        "against a d′ of zero": rejects(table.loc["c", "p"]),
        "two equal systems": rejects(twins(tables["pairs"])["p"]),
        "d′": covers(table["d_prime_lower"][:2], table["d_prime_upper"][:2], d_prime),
        "bias": covers(table["bias_lower"], table["bias_upper"], criterion - truth / 2),
    }


def metric(systems, random):
    """A metric and mean ratings that are jointly normal, for which Spearman's ρ has a closed form."""
    outcomes, names = {}, [f"s{number}" for number in range(systems)]
    for pearson in (0, 0.7):
        rated, noise = random.normal(size=(2, systems))
        section = Section(tables=(Table("systems", "", pd.DataFrame({"system": names, "mean": rated})),))
        scores = pd.DataFrame({"system": names, "utmos": pearson * rated + np.sqrt(1 - pearson**2) * noise})
        found = tables_of(compare_measures({MOS: section}, scores))["correlations"]
        outcomes[f"ρ, r = {pearson}"] = covers(
            found["lower"], found["upper"], 6 / np.pi * np.arcsin(pearson / 2)
        )
    return outcomes


SCENARIOS = {
    **{
        f"{kind.__name__}/{design}": partial(kind, design)
        for kind in (mos, mushra_scores, cmos, ab, abx, detection)
        for design in PANELS
    },
    "mos/thirty-equal": thirty_equal_systems,
    **{f"metric/{systems}-systems": partial(metric, systems) for systems in (8, 33)},
}

if __name__ == "__main__":
    main(SCENARIOS, seed=SEED, studies=400, description=__doc__)
