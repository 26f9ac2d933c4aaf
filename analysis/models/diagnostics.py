"""What went wrong or lies at a boundary in a fit, in words."""

from collections.abc import Iterable, Iterator
from itertools import combinations, compress, islice, product
from math import prod
from typing import NamedTuple

import numpy as np

from ...stimuli.listing import listed, some
from .arrays import Flags, Floats
from .fit_warning import FitWarning
from .formulas.coding import INTERCEPT
from .formulas.formula import Term
from .formulas.matrices import Grouping, Matrices
from .formulas.variables import Factor, cells, determines, representatives, values_at
from .identification import unidentified
from .optimiser.fixed_columns import FixedColumns
from .optimiser.objective import Objective

PERFECT_CORRELATION = 0.999
MOST_CELLS = 8
"""How many empty cells a warning names."""


def _factor_terms(design: Matrices) -> Iterator[tuple[Term, list[Factor]]]:
    for term in design.formula.fixed.terms:
        factors = [factor for name in term if isinstance(factor := design.variables[name], Factor)]
        if len(factors) == len(term):
            yield term, factors


def _cell(term: Term, values: tuple[object, ...]) -> str:
    return "(" + ", ".join(f"{name} = {value}" for name, value in zip(term, values, strict=True)) + ")"


def aliasing(design: Matrices, undetermined: Flags) -> Iterator[FitWarning]:
    dropped = list(compress(design.coding.names, undetermined))
    if not dropped:
        return
    explained: list[Term] = []
    for term, factors in _factor_terms(design):
        rows = representatives(cells(factors, design.rows))
        empty = prod(len(factor.levels) for factor in factors) - len(rows)
        # In `speaker_set/speaker` each speaker has one cell, and no one expects the others.
        nested = any(
            len(factor.levels) == len(rows) and (name,) not in design.formula.fixed.terms
            for name, factor in zip(term, factors, strict=True)
        )
        if empty and not nested and not any(set(smaller) < set(term) for smaller in explained):
            explained.append(term)
            seen = set(zip(*(values_at(factor, rows) for factor in factors), strict=True))
            absent = (
                values for values in product(*(factor.levels for factor in factors)) if values not in seen
            )
            named = [_cell(term, values) for values in islice(absent, MOST_CELLS)]
            if empty > MOST_CELLS:
                named.append(f"{empty - MOST_CELLS:,} more")
            yield FitWarning(
                "empty_cell",
                f"Empty cell: no row has {listed(named, 'or')}. "
                "Means and contrasts that need an empty cell are not estimable.",
            )
    yield FitWarning(
        "not_estimable",
        f"Not estimable, because in these data other terms can stand in for it: {some(dropped)}.",
    )


def separation(design: Matrices, response: Factor, separated: Flags, lost: list[str]) -> Iterator[FitWarning]:
    if not separated.any():
        return
    named = np.zeros_like(separated)
    for term, factors in _factor_terms(design):
        codes = cells(factors, design.rows)
        for end, category in (("ceiling", len(response.levels) - 1), ("floor", 0)):
            whole = np.bincount(codes, ~separated | (response.codes != category)) == 0
            rows = representatives(codes)[whole & (np.bincount(codes, ~named) > 0)]
            named |= whole[codes]
            if len(rows):
                found = zip(*(values_at(factor, rows) for factor in factors), strict=True)
                yield FitWarning(
                    "separation",
                    f"Separation: every answer in {some(_cell(term, values) for values in found)} is at "
                    f"{end} ({response.levels[category]}), so the effect there has no finite estimate.",
                )
    if rest := int((separated & ~named).sum()):
        yield FitWarning(
            "separation",
            f"Separation: for {rest:,} rows the model tells higher from lower categories without error.",
        )
    yield FitWarning(
        "not_estimable", f"Not estimable because of separation: {some(lost)}. The other estimates stand."
    )


def singularity(grouping: Grouping, sd: Floats, correlation: Floats) -> FitWarning:
    """For a term whose covariance has lost a dimension."""
    if flat := [name for name, value in zip(grouping.names, sd, strict=True) if value == 0]:
        cause = f"the SD of {some(flat)} by {grouping.name} is 0: its levels differ no more than by chance"
    else:
        i, j = max(combinations(range(len(sd)), 2), key=lambda pair: abs(correlation[pair]))
        cause = (
            f"the correlation of {grouping.names[i]} and {grouping.names[j]} by {grouping.name} is "
            f"{correlation[i, j]:.0f}"
            if abs(correlation[i, j]) > PERFECT_CORRELATION
            else f"one of the effects by {grouping.name} follows exactly from the others"
        )
    return FitWarning(
        "singular", f"Singular fit: {cause}.", "The data support fewer random effects than the formula has."
    )


class AbsorbedGroup(NamedTuple):
    """A grouping whose levels the fixed effects tell apart."""

    grouping: Grouping
    directions: Floats
    """Each level's rows, as a column of weights on the orthonormal fixed columns."""


def absorbed_groups(design: Matrices, fixed: FixedColumns) -> list[AbsorbedGroup]:
    found = []
    for grouping in design.groupings:
        if INTERCEPT not in grouping.names and grouping.shared_codes is None:
            continue
        covered = grouping.columns[:1]
        shares = np.bincount(grouping.codes, covered[0]) / design.rows
        if np.count_nonzero(shares) <= len(fixed):
            totals = fixed.level_totals(grouping.codes[None], covered, grouping.size) / design.rows
            if np.allclose((totals**2).sum(axis=1), shares):
                found.append(AbsorbedGroup(grouping, totals.T))
    return found


def confounding(
    design: Matrices, objective: Objective, absorbed: Iterable[AbsorbedGroup]
) -> Iterator[FitWarning]:
    for grouping, _ in absorbed:
        name = grouping.name if grouping.shared_codes is None else f"{grouping.name} in {grouping.names[0]}"
        yield FitWarning(
            "absorbed_group",
            f"The fixed effects tell all levels of {name} apart, so its SD is not estimable and there is no "
            f"sound test of an effect between levels of {name}.",
            "That needs several of them in each cell.",
        )
    alike = [
        (a, b)
        for a, b in combinations(design.groupings, 2)
        if a.size == b.size and set(a.names) & set(b.names) and determines(a.codes, b.codes)
    ]
    for a, b in alike:
        yield FitWarning(
            "not_identified",
            f"{a.name} and {b.name} group the rows alike, so only the sum of their variances is estimable.",
            "Keep one of the two terms.",
        )
    has_slopes = any(grouping.names != [INTERCEPT] for grouping in design.groupings)
    if has_slopes and not alike and (groups := unidentified(design, objective)):
        yield FitWarning(
            "not_identified",
            f"The SDs and correlations of {some(groups)} are not identified: other values fit as well.",
            "Remove a term that another one covers, or a slope of what never varies within a level.",
        )
