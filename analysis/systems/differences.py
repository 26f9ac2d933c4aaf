"""Differences between systems' plain means, in the scale's own values, and the test of equivalence."""

from collections.abc import Sequence

import pandas as pd
from scipy.special import stdtr

from ...stimuli.listing import a_few
from ..inference.means import Sampling, averages
from ..models import holm
from ..report.findings import Evidence, Finding
from ..results import ALPHA, Section
from .leaders import MOST_NAMED
from .rated import Rated
from .roles import named, system_heard
from .standings import t_tests


def plain_differences(rated: Rated, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
    """For each `system` and `other`, the first one's mean `value` minus the second's, as one Holm family."""
    labels = pd.DataFrame(pairs, columns=["system", "other"])
    codes, systems = pd.factorize(system_heard(rated.plan.data))
    means = averages(codes)
    first, second = (means[systems.get_indexer(pd.Index(labels[role]))] for role in ("system", "other"))
    errors = Sampling(rated.fit, rated.plan.data).errors(first - second)
    return rated.within_scale(t_tests(labels.join(errors)))


def with_equivalence(tests: pd.DataFrame, margin: float) -> pd.DataFrame:
    """Add Schuirmann's two one-sided tests that each `estimate` lies within ± `margin`, and Holm's p."""
    p = stdtr(tests["df"], (tests["estimate"].abs() - margin) / tests["se"])
    return tests.assign(p_equivalence=p, p_equivalence_holm=holm(p))


def equivalence(tests: pd.DataFrame, margin: float, measure: str, scope: str = "") -> Section:
    """Which of the `system`s are shown to be as good as their `other`. `scope` limits the claim."""
    tested = tests.dropna(subset="p_equivalence").sort_values("p_equivalence")
    within = ", ".join(filter(None, [f"Within the margin of ±{margin:g} points in {measure}", scope]))
    if tested.empty:
        return Section(findings=(Finding(f"{within}, equivalence could not be tested."),))
    shown = tested[tested["p_equivalence_holm"] < ALPHA]
    cited = tested.iloc[0] if shown.empty else shown.iloc[-1]
    remark = "two one-sided tests, the largest p of these" if len(shown) > 1 else "two one-sided tests"
    evidence = Evidence(p=cited["p_equivalence_holm"], tests=len(tested), remark=remark)
    claim = f"{within}, {_not_shown(tested) if shown.empty else _shown(shown)}"
    return Section(
        findings=(Finding(claim, " ", evidence, "."),),
        headlines=(Finding(claim, "."),),
        methods=(
            f"Equivalence within ±{margin:g} points was tested by two one-sided tests at the 5% level.",
        ),
    )


def _not_shown(tested: pd.DataFrame) -> str:
    system, other = map(named, tested[["system", "other"]].iloc[0])
    if len(tested) == 1:
        return f"{system} was not shown to be equivalent to {other}"
    if tested["other"].nunique() == 1:
        return f"no system was shown to be equivalent to {other}; {system} came closest"
    return f"no pair was shown to be equivalent; {system} and {other} came closest"


def _shown(shown: pd.DataFrame) -> str:
    systems, others = shown["system"].map(named), shown["other"].map(named)
    if others.nunique() == 1:
        verb = "were" if len(systems) > 1 else "was"
        return f"{a_few(list(systems), MOST_NAMED)} {verb} equivalent to {others.iloc[0]}"
    return f"these were equivalent: {a_few(list(systems + ' to ' + others), MOST_NAMED)}"
