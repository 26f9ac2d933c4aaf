"""Speaker sets may differ in how much their speakers vary, and a set needs enough speakers to show that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from .answers import filled
from .random_effects import FEWEST_SAMPLED, Group, Groupings, RandomEffects

POOLED_SETS = "variance_set"
"""The column that gives a small set the variance of another."""
CONDITION = "set_and_system"
MOST_CONDITIONS = 12


@dataclass(frozen=True)
class SetSpread:
    small: dict[str, int] = field(default_factory=dict)
    """The sets that are described and not tested, with their numbers of speakers."""
    small_cells: frozenset[tuple[str, str]] = frozenset()
    """Each set and system with too few speakers for the sets to be compared within that system."""
    column: str = ""
    """Each level of this column has its own variances. Empty where all sets share them."""
    groups: tuple[Group, ...] = ()
    """The random effects that have those variances. In a linear model the residual has them too."""


def spread_of_sets(
    by: Groupings, factors: Sequence[str], random: RandomEffects
) -> tuple[SetSpread, pd.DataFrame]:
    """How the model lets the sets vary, and the rows with any column that this needs."""
    rows = by.rows
    units = [unit for unit in ("speaker", "stimulus") if filled(rows, unit).all()]
    if "speaker_set" not in factors or not units or not by.determine((units[0],), ("speaker_set",)):
        return SetSpread(), rows
    unit = units[0]
    between = [factor for factor in factors if by.determine((unit,), (factor,))]
    members = rows.drop_duplicates(unit)
    sizes = members.groupby("speaker_set", observed=True).size()
    conditions = members.drop_duplicates(between).groupby("speaker_set", observed=True).size()
    # Where each speaker has one system, every further system uses up one speaker's evidence on the variance.
    enough = sizes - (conditions - 1) >= FEWEST_SAMPLED
    small = {str(name): int(size) for name, size in sizes[~enough].items()} if unit == "speaker" else {}
    cells: frozenset[tuple[str, str]] = frozenset()
    if unit == "speaker" and "system" in factors:
        speakers = rows.groupby(["speaker_set", "system"], observed=True)["speaker"].nunique()
        cells = frozenset(
            (str(name), str(system)) for name, system in speakers.index[speakers < FEWEST_SAMPLED]
        )
    if enough.sum() < 2:
        return SetSpread(small, cells), rows
    column = "speaker_set"
    if not enough.all():
        column = POOLED_SETS
        kept = rows["speaker_set"].isin(sizes.index[enough])
        pooled = rows["speaker_set"].where(kept, sizes[enough].idxmin()).cat.remove_unused_categories()
        rows = rows.assign(**{column: pooled})
    groups = tuple(
        group for group, others in random.groups.items() if any(name[0] == unit for name in (group, *others))
    )
    return SetSpread(small, cells, column, groups), rows


def spread_of_conditions(spread: SetSpread, rows: pd.DataFrame) -> tuple[SetSpread, pd.DataFrame]:
    """Variances for each set and system, where each speaker has one system and no speaker is alone in theirs.

    Speakers' error rates differ more under a system that makes many errors. A variance that is pooled over
    the systems then rests mostly on that one system's few speakers, and is less certain than it seems.
    """
    if spread.column != "speaker_set" or not (filled(rows, "speaker") & filled(rows, "system")).all():
        return spread, rows
    conditions = rows.groupby(["speaker_set", "system"], observed=True)
    speakers = conditions["speaker"].nunique()
    nested = speakers.sum() == rows["speaker"].nunique()
    if (
        not nested
        or speakers.min() < 2
        or not rows["speaker_set"].nunique() < len(speakers) <= MOST_CONDITIONS
    ):
        return spread, rows
    names = [f"{place}: {name}, {system}" for place, (name, system) in enumerate(speakers.index, 1)]
    condition = pd.Categorical.from_codes(conditions.ngroup().to_numpy(), pd.Index(names))
    return replace(spread, column=CONDITION), rows.assign(**{CONDITION: condition})
