"""The planned contrasts of a fitted design, in the families over which Holm's adjustment runs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, reduce
from itertools import combinations, product

import numpy as np
import pandas as pd

from ..models import Bootstrap, Estimates, Fit
from ..report.wording import capital, some
from ..results import Basis, Contrast, Effect, Table
from .model_plan import ModelPlan, is_covariate

NOUNS = {"source": "clones and originals", "speaker_set": "speaker sets", "system": "systems"}
TEST_COLUMNS = ["estimate", "se", "df", "statistic", "lower", "upper", "p", "p_holm"]
MOST_CITED = 6
PLAN = (
    (("speaker_set",), ""),
    (("speaker_set",), "system"),
    (("system",), ""),
)
PLAN_WITH_ORIGINALS = (
    (("source",), ""),
    (("source", "speaker_set"), ""),
    (("source",), "speaker_set"),
    (("source", "speaker_set"), "system"),
    (("source", "system"), ""),
    (("speaker_set",), ""),
    (("speaker_set",), "source"),
)
"""What each family compares, and within the levels of which factor."""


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
    bootstrap: Bootstrap | None = None

    @property
    def name(self) -> str:
        parts = ["_by_".join(self.compared), self.within and f"within_{self.within}"]
        return "_".join(filter(None, [*parts, "" if self.weighting == "equal" else self.weighting]))

    @property
    def description(self) -> str:
        factor = self.compared[-1]
        between = f"between {NOUNS.get(factor, f'levels of {factor}')}"
        subject = "differences in gain" if len(self.compared) > 1 else "differences"
        if self.is_slope:
            return f"slope of {factor}"
        return f"{subject} {between}" + (f" within {NOUNS[self.within]}" if self.within else "")

    @property
    def is_slope(self) -> bool:
        return bool(self.labels["later"].eq("").all())

    @cached_property
    def rows(self) -> pd.DataFrame:
        later, earlier = self.labels["later"], self.labels["earlier"]
        contrast = f"per unit of {self.compared[0]}" if self.is_slope else later + " − " + earlier
        tests = self.estimates.table(family=self.description)[TEST_COLUMNS].reset_index(drop=True)
        if self.bootstrap is not None:
            tests["p_bootstrap"] = self.estimates.table(bootstrap=self.bootstrap)["p"].to_numpy()
        return self.labels.assign(contrast=contrast).join(tests)

    def table(self, basis: Basis) -> Table:
        rows = self.rows.drop(columns=["later", "earlier", *(() if self.within else ("within",))])
        caption = capital(self.description)
        if self.weighting != "equal":
            caption += ", with systems weighted by their number of answers"
        if self.left_out:
            caption += f", without {some(self.left_out)}"
        named = rows.rename(columns={"within": self.within})
        return Table(f"{self.name}_{basis}", f"{caption}.", named, basis, f"the {self.description}")

    def effects(self, measure: str) -> list[Effect]:
        """The contrasts that have an estimate. Another weighting or a single source is only tabulated."""
        if self.weighting != "equal" or self.within == "source":
            return []
        tested = self.rows.dropna(subset="p_holm")
        fields = tested[["contrast", "estimate", "lower", "upper", "within", "se", "df"]]
        return [
            Effect(measure, ":".join(self.compared), **row, tests=len(tested))  # type: ignore[misc]
            for row in fields.assign(p=tested["p_holm"]).to_dict("records")
        ]

    def contrasts(self, measure: str) -> list[Contrast]:
        """The contrasts that findings cite: all of a small family, and the surest of a large one."""
        effects = self.effects(measure)
        if not effects:
            return []
        tested = self.rows.dropna(subset="p_holm")
        names = self.estimates.fit.design.coding.names
        places = range(len(effects)) if len(effects) <= MOST_CITED else [int(tested["p"].argmin())]
        contrasts = []
        for place in places:
            effect, weights = effects[place], self.estimates.weights[tested.index[place]]
            label = f"{capital(self.description)}: {effect.contrast}"
            label += f", in {effect.within}" if effect.within else ""
            used = {name: float(w) for name, w in zip(names, weights, strict=True) if abs(w) > 1e-12}
            contrasts.append(Contrast(label, used, effect, tested["p"].iloc[place]))
        return contrasts


def cited(families: Sequence[Family], measure: str) -> tuple[Contrast, ...]:
    return tuple(contrast for family in families for contrast in family.contrasts(measure))


class Cells:
    """A fit's marginal means on the grid of the design's factors, and the contrasts between them."""

    def __init__(self, fit: Fit, design: ModelPlan) -> None:
        self.design = design
        self.means = fit.means(*design.crossed)
        table = self.means.table()
        self.levels = {factor: list(design.data[factor].cat.categories) for factor in design.factors}
        grid = pd.MultiIndex.from_product(list(self.levels.values()), names=design.factors).to_frame(
            index=False
        )
        if design.crossed != design.factors:
            # The originals are a system of their own, and stand as the baseline of every other.
            sources = design.data.groupby("system", observed=True)["source"].first()
            self.levels["system"] = list(sources.index[sources == "clone"])
            grid = grid[grid["system"].isin(self.levels["system"])]
            grid.loc[grid["source"] == "original", "system"] = sources.index[sources == "original"][0]
        known = pd.MultiIndex.from_frame(table[list(design.crossed)].astype(str))
        places = known.get_indexer(pd.MultiIndex.from_frame(grid[list(design.crossed)].astype(str)))
        self.places = places.reshape([len(levels) for levels in self.levels.values()])
        self.estimates = table["estimate"].to_numpy()[self.places]

    def family(self, compared: tuple[str, ...], within: str = "", weighting: str = "equal") -> Family:
        """All pairs of levels, the later minus the earlier, averaged over the factors that are not named."""
        labels, weights, left_out = [], dict[str, list[float]](), dict[str, None]()
        pairs = [list(combinations(self.levels[factor], 2)) for factor in compared]
        for level, *chosen in product(self.levels.get(within, [""]), *pairs):
            parts = {
                factor: {later: 1, earlier: -1}
                for factor, (earlier, later) in zip(compared, chosen, strict=True)
            }
            grid, skipped = self._weights(parts | ({within: {level: 1}} if within else {}), weighting)
            weights[str(len(weights))] = np.bincount(
                self.places.ravel(), grid.ravel(), len(self.means.labels)
            ).tolist()
            labels.append((level, *chosen[-1]))
            left_out |= dict.fromkeys(skipped)
        frame = pd.DataFrame(labels, columns=["within", "earlier", "later"]).astype(str)
        return Family(compared, within, frame, self.means.combine(weights), weighting, tuple(left_out))

    def _weights(self, parts: dict[str, dict[str, int]], weighting: str) -> tuple[np.ndarray, list[str]]:
        axes = [
            np.array(
                [parts[factor].get(level, 0) if factor in parts else 1 / len(levels) for level in levels]
            )
            for factor, levels in self.levels.items()
        ]
        grid = reduce(np.multiply.outer, axes)
        if "system" in parts or "system" not in self.levels:
            return grid, []
        systems = self.levels["system"]
        whole = ~((grid != 0) & np.isnan(self.estimates)).reshape(-1, len(systems)).any(axis=0)
        if not whole.any():
            return grid, []
        counts = self.design.data["system"].value_counts()[systems].to_numpy() if weighting != "equal" else 1
        shares = whole * counts
        return grid * shares / shares.mean(), [
            system for system, kept in zip(systems, whole, strict=True) if not kept
        ]


def families_of(fit: Fit, design: ModelPlan) -> list[Family]:
    """Every planned contrast that the design has the factors for, the main question first."""
    families = []
    if design.factors:
        cells = Cells(fit, design)
        for compared, within in PLAN_WITH_ORIGINALS if "source" in design.factors else PLAN:
            if {*compared, within} <= {*design.factors, ""}:
                families.append(cells.family(compared, within))
        if design.factors == ("speaker_set", "system"):
            families.insert(1, cells.family(("speaker_set",), weighting="proportional"))
    return families + [_further(fit, design, term) for term in design.terms]


def joint_tests(families: Sequence[Family]) -> list[Table]:
    """One F test for each family of several contrasts: are they all zero?"""
    rows = []
    for family in families:
        estimable = family.rows["p"].notna().to_numpy()
        if estimable.sum() > 1:
            chosen = {
                str(row): weights for row, weights in enumerate(np.eye(len(estimable))[estimable].tolist())
            }
            rows.append(
                {"all_zero": family.description, **asdict(family.estimates.combine(chosen).joint_test())}
            )
    return [Table("joint_concluding", "Joint F tests.", pd.DataFrame(rows), "concluding")] if rows else []


def _further(fit: Fit, design: ModelPlan, term: str) -> Family:
    if is_covariate(design.data, term):
        pairs, estimates = [("", "")], fit.combinations({term: {term: 1.0}})
    else:
        pairs = list(combinations(map(str, design.data[term].cat.categories), 2))
        estimates = fit.means(term).contrast(term, [(later, earlier) for earlier, later in pairs])
    return Family((term,), "", pd.DataFrame(pairs, columns=["earlier", "later"]).assign(within=""), estimates)
