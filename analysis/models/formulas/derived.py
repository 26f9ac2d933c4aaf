"""The variables that a formula's functions make from a table's columns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ....stimuli.errors import InputError
from .formula import Formula
from .functions import Expression
from .variables import LARGEST_NUMBER, Levels, as_covariate


def settled(formula: Formula, columns: Mapping[str, pd.Series]) -> Formula:
    """As in R, `scale()` takes its mean and SD from the whole column, before incomplete rows are left out."""
    numbers = {name: as_covariate(columns[name]) for name in formula.numeric_columns if name in columns}
    functions = (
        each.settled(numbers) if set(each.columns) <= set(numbers) else each for each in formula.functions
    )
    return replace(formula, functions=tuple(functions))


def with_derived(
    formula: Formula, variables: Iterable[str], columns: Mapping[str, pd.Series]
) -> dict[str, pd.Series]:
    """The complete `columns`, and those of the `variables` that are functions of them."""
    functions = filter(None, map(formula.function, variables))
    return {**columns, **{function.text: _derive(function, columns) for function in functions}}


def derived_levels(formula: Formula, levels: Levels) -> Levels:
    """`factor(count)` is a factor, with any first levels that are given for `count`."""
    factors = (function for function in formula.functions if function.makes_factor)
    return {**levels, **{function.text: levels.get(function.columns[0], ()) for function in factors}}


def _derive(function: Expression, columns: Mapping[str, pd.Series]) -> pd.Series:
    first = columns[function.columns[0]]
    if function.makes_factor:
        return first.rename(function.text)
    values = function.of({name: as_covariate(columns[name]) for name in function.columns})
    if (undefined := ~(np.abs(values) <= LARGEST_NUMBER)).any():
        example = ", ".join(f"{name} = {columns[name][undefined].iloc[0]:g}" for name in function.columns)
        raise InputError(
            f"{function.text} is undefined or infinite in {undefined.sum():,} of the rows, as for {example}. "
            "Change the function, or remove those rows."
        )
    return pd.Series(values, index=first.index, name=function.text)
