"""A fitted model as R's lme4 and ordinal can fit it again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .arrays import Floats
from .fit import Fit
from .formulas.formula import Effects, quote
from .formulas.variables import Factor, residual_factor


@dataclass(frozen=True)
class RModel:
    function: str
    """`clm`, `clmm`, `lm` or `lmer`."""
    formula: str
    rows: pd.DataFrame
    """The fitted rows: the response, then the other columns that `formula` names."""


def r_model(fit: Fit) -> RModel:
    """Neither package has a variance for each level, so those become random slopes of 0/1 columns.

    A residual SD for each level becomes the smallest of them, and for every other level a random effect of
    the row. `lmer` needs its checks of the number of levels turned off for that.
    """
    design = fit.design
    columns = {design.formula.response: _values(fit.response)}
    columns |= {name: _values(variable) for name, variable in design.variables.items()}

    def added(name: str, values: Any) -> str:
        while name in columns:
            name += "_"
        columns[name] = values
        return name

    terms = []
    for grouping in design.groupings:
        group = ":".join(map(quote, grouping.group))
        if grouping.term.correlated:
            terms.append(f"({_effects(grouping.term.effects)}|{group})")
        elif (grouping.columns == 1).all():
            terms.append(f"(1|{group})")
        else:
            terms.append(f"(0 + {added(f'slope{len(terms) + 1}', grouping.columns[0])}|{group})")
    if len(fit.residual_sds) > 1:
        factor = residual_factor(design.variables, fit.residual_by)
        row = added("row", [f"r{number}" for number in range(1, fit.rows + 1)])
        steadiest = min(fit.residual_sds, key=fit.residual_sds.__getitem__)
        for code, level in enumerate(factor.levels):
            if level != steadiest:
                terms.append(
                    f"(0 + {added(f'residual{code + 1}', (factor.codes == code).astype(float))}|{row})"
                )

    plain, mixed = ("clm", "clmm") if fit.model == "clmm" else ("lm", "lmer")
    formula = f"{quote(design.formula.response)} ~ {_sum([_effects(design.formula.fixed), *terms])}"
    return RModel(mixed if terms else plain, formula, pd.DataFrame(columns))


def _values(variable: Factor | Floats) -> Any:
    return pd.Index(variable.levels)[variable.codes] if isinstance(variable, Factor) else variable


def _effects(effects: Effects) -> str:
    return _sum(["1" if effects.intercept else "0", *(":".join(map(quote, term)) for term in effects.terms)])


def _sum(terms: Iterable[str]) -> str:
    return " + ".join(terms)
