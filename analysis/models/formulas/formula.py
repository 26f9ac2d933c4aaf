"""An lme4-style formula as plain data.

A *variable* is a column of the table, or a function of some, named as it is written: `log(x)`.
"""

import re
from dataclasses import dataclass

from .functions import Expression

NAME = r"[^\W\d][\w.]*"

Term = tuple[str, ...]
"""The variables of a main effect or an interaction."""


@dataclass(frozen=True)
class Effects:
    intercept: bool
    terms: tuple[Term, ...]

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in self.terms for name in term))


@dataclass(frozen=True)
class Varying:
    """`(effects | group)`, or with `||` if the effects are not `correlated`."""

    effects: Effects
    group: Term
    correlated: bool = True

    @property
    def name(self) -> str:
        return ":".join(self.group)


@dataclass(frozen=True)
class Formula:
    text: str
    response: str
    fixed: Effects
    random: tuple[Varying, ...]
    functions: tuple[Expression, ...] = ()

    @property
    def predictors(self) -> tuple[str, ...]:
        """Variables with an effect, fixed or random, as opposed to those that only group rows."""
        slopes = (name for part in self.random for name in part.effects.variables)
        return tuple(dict.fromkeys((*self.fixed.variables, *slopes)))

    @property
    def variables(self) -> tuple[str, ...]:
        """Every variable to the right of `~`."""
        groups = (name for part in self.random for name in part.group)
        return tuple(dict.fromkeys((*self.predictors, *groups)))

    def function(self, variable: str) -> Expression | None:
        return next((function for function in self.functions if function.text == variable), None)

    def columns_of(self, *variables: str) -> tuple[str, ...]:
        """The table's columns that these variables are made from."""
        columns: list[str] = []
        for name in variables:
            expression = self.function(name)
            columns += expression.columns if expression else [name]
        return tuple(dict.fromkeys(columns))

    @property
    def numeric_columns(self) -> set[str]:
        """Those that a function calculates with."""
        return {name for each in self.functions if not each.makes_factor for name in each.columns}


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if re.fullmatch(NAME, name) else f"`{name}`"
