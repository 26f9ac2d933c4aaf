"""The planned contrasts of a fitted model, in the families over which Holm's adjustment runs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from ...stimuli.listing import a_few
from ..models import Bootstrap, Estimates, Fit, holm
from ..report.wording import capital
from ..results import Basis, Contrast, Effect, Table

NOUNS = {"source": "clones and originals", "speaker_set": "speaker sets", "system": "systems"}
TEST_COLUMNS = ["estimate", "se", "df", "statistic", "lower", "upper", "p", "p_holm"]
MOST_CITED = 6
FEWEST_DF = 0.99
"""Below one degree of freedom the data say nothing of a contrast's variance, so it gets no test."""


def family_tests(estimates: Estimates, untested: "pd.Series[bool] | bool" = False) -> pd.DataFrame:
    """The `TEST_COLUMNS`, as one Holm family. An `untested` row keeps only its estimate."""
    table = estimates.table()
    left_out = (table["df"].to_numpy() < FEWEST_DF) | np.asarray(untested)
    tests = {name: np.where(left_out, np.nan, table[name]) for name in TEST_COLUMNS if name != "p_holm"}
    return pd.DataFrame(tests | {"estimate": table["estimate"].to_numpy(), "p_holm": holm(tests["p"])})


@dataclass(frozen=True)
class Family:
    compared: tuple[str, ...]
    """One column, or `source` and a factor for the difference between two gains."""
    within: str
    labels: pd.DataFrame
    """For each contrast, the `later` and `earlier` level (empty for a slope) and the level it is `within`."""
    estimates: Estimates
    weighting: str = "equal"
    left_out: tuple[str, ...] = ()
    """Systems that an average had to skip, because one of their cells has no estimate."""
    small_sets: dict[str, int] = field(default_factory=dict)
    """Sets with too few speakers, and how many. A contrast with one of them is estimated and not tested."""
    small_cells: frozenset[tuple[str, str]] = frozenset()
    """Likewise, each set that has too few speakers within one system, and that system."""
    bootstrap: Bootstrap | None = None

    @property
    def name(self) -> str:
        name = "_by_".join(self.compared)
        if self.within:
            name += f"_within_{self.within}"
        return name if self.weighting == "equal" else f"{name}_{self.weighting}"

    @property
    def plural(self) -> str:
        """What is compared: "speaker sets"."""
        return _plural(self.compared[-1])

    @property
    def description(self) -> str:
        if self.is_slope:
            return f"slope of {self.compared[-1]}"
        subject = "differences in gain" if len(self.compared) > 1 else "differences"
        return f"{subject} between {self.plural}" + (f" within {_plural(self.within)}" if self.within else "")

    @property
    def is_slope(self) -> bool:
        return bool(self.labels["later"].eq("").all())

    @property
    def is_overall(self) -> bool:
        """Averaged equally over all else, and so the kind of family that a finding is about."""
        return not self.within and self.weighting == "equal"

    @cached_property
    def rows(self) -> pd.DataFrame:
        later, earlier = self.labels["later"], self.labels["earlier"]
        contrast = f"per unit of {self.compared[0]}" if self.is_slope else later + " − " + earlier
        untested = later.isin(self.small_sets) | earlier.isin(self.small_sets)
        for name, system in self.small_cells:
            untested |= (self.labels["within"] == system) & ((later == name) | (earlier == name))
        tests = family_tests(self.estimates, untested)
        if self.bootstrap is not None:
            drawn = self.estimates.table(bootstrap=self.bootstrap)["p"].to_numpy()
            tests["p_bootstrap"] = np.where(tests["p"].notna(), drawn, np.nan)
        return pd.concat([self.labels.assign(contrast=contrast), tests], axis=1)

    @cached_property
    def tested(self) -> pd.DataFrame:
        has_test = self.rows["p_holm"].notna()
        return self.rows if has_test.all() else self.rows[has_test]

    def table(self, basis: Basis, model: str = "") -> Table:
        rows = self.rows.drop(columns=["later", "earlier"] if self.within else ["later", "earlier", "within"])
        caption = capital(self.description)
        if self.weighting != "equal":
            caption += ", with systems weighted by their number of answers"
        if self.left_out:
            caption += f", without {a_few(self.left_out)}"
        if self.small_sets:
            caption += f". With too few speakers, {a_few(list(self.small_sets))} cannot be tested"
        elif self.small_cells:
            caption += ". A set with fewer than three speakers in a system is not tested there"
        named = rows.rename(columns={"within": self.within})
        family = f"the {self.description}"
        return Table(f"{self.name}_{basis}", f"{caption}.", named, basis, family, model, not self._concludes)

    def effects(self, measure: str) -> list[Effect]:
        """One for each tested row. Another weighting or a single source is only tabulated."""
        if not self._concludes:
            return []
        term, tests = ":".join(self.compared), len(self.tested)
        fields = ("contrast", "estimate", "lower", "upper", "p_holm", "within", "se", "df")
        return [
            Effect(measure, term, contrast, estimate, lower, upper, p, within, se, df, tests)
            for contrast, estimate, lower, upper, p, within, se, df in zip(
                *(self.tested[name].tolist() for name in fields), strict=True
            )
        ]

    @property
    def surest(self) -> int:
        """The place, among the tested rows, of the one with the smallest p."""
        return int(np.lexsort((-self.tested["statistic"].abs(), self.tested["p"]))[0])

    def contrasts(self, measure: str) -> list[Contrast]:
        """The contrasts that findings cite: all of a small family, and the surest of a large one."""
        effects = self.effects(measure)
        names = self.estimates.fit.design.coding.names
        contrasts = []
        for place in range(len(effects)) if len(effects) <= MOST_CITED else [self.surest]:
            effect, weights = effects[place], self.estimates.weights[self.tested.index[place]]
            label = f"{capital(self.description)}: {effect.contrast}"
            label += f", in {effect.within}" if effect.within else ""
            used = {name: float(w) for name, w in zip(names, weights, strict=True) if abs(w) > 1e-12}
            contrasts.append(Contrast(label, used, effect, self.tested["p"].iloc[place]))
        return contrasts

    @property
    def _concludes(self) -> bool:
        return self.weighting == "equal" and self.within != "source"


def cited(families: Sequence[Family], measure: str) -> tuple[Contrast, ...]:
    return tuple(contrast for family in families for contrast in family.contrasts(measure))


def effects_of(families: Sequence[Family], measure: str) -> tuple[Effect, ...]:
    return tuple(effect for family in families for effect in family.effects(measure))


def joint_tests(families: Sequence[Family], model: str = "") -> list[Table]:
    """One F test for each family of several contrasts: are they all zero?"""
    rows = []
    for family in families:
        if len(places := family.tested.index) > 1:
            estimates = family.estimates
            tested = replace(
                estimates, labels=estimates.labels.iloc[places], weights=estimates.weights[places]
            )
            rows.append({"all_zero": family.description, **asdict(tested.joint_test())})
    table = Table("joint_concluding", "Joint F tests.", pd.DataFrame(rows), "concluding", "", model, True)
    return [table] if rows else []


def term_family(fit: Fit, term: str) -> Family:
    """A further term: its slope if it is a number, and otherwise its levels in pairs."""
    if term in fit.levels:
        pairs = list(combinations(fit.levels[term], 2))
        estimates = fit.means(term).contrast(term, [(later, earlier) for earlier, later in pairs])
    else:
        pairs, estimates = [("", "")], fit.combinations({term: {term: 1.0}})
    labels = pd.DataFrame(pairs, columns=["earlier", "later"]).astype(str).assign(within="")
    return Family((term,), "", labels, estimates)


def _plural(factor: str) -> str:
    return NOUNS.get(factor, f"levels of {factor}")
