"""The functions that a formula may apply to columns. They come from a fixed list, so no code is run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats

FUNCTIONS: dict[str, Callable[..., Floats]] = {
    "I": np.positive,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "sqrt": np.sqrt,
}
SCALE = "scale"
FACTOR_FUNCTIONS = ("factor", "as.factor", "ordered")
OPERATORS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
}


@dataclass(frozen=True)
class Expression:
    """An operation on other expressions; or, without operands, a column or a number."""

    text: str
    """As R prints it, which is how it appears in the names of coefficients."""
    operation: str = ""
    operands: tuple["Expression", ...] = ()
    column: str | None = None
    number: float = 0.0

    @property
    def columns(self) -> tuple[str, ...]:
        if self.column is not None:
            return (self.column,)
        return tuple(dict.fromkeys(name for operand in self.operands for name in operand.columns))

    @property
    def makes_factor(self) -> bool:
        return self.operation in FACTOR_FUNCTIONS

    def settled(self, columns: Mapping[str, Floats]) -> "Expression":
        """With each `scale()` tied to the mean and SD that it finds in these columns, for use on new rows."""
        operands = tuple(operand.settled(columns) for operand in self.operands)
        if self.operation != SCALE:
            return replace(self, operands=operands)
        values = np.atleast_1d(operands[0].of(columns))
        values = values[np.isfinite(values)]
        mean, sd = (values.mean(), values.std(ddof=1)) if len(values) > 1 else (np.nan, np.nan)
        centred = Expression(self.text, "-", (operands[0], Expression("", number=mean)))
        return Expression(self.text, "/", (centred, Expression("", number=sd)))

    def of(self, columns: Mapping[str, Floats]) -> Floats:
        """The values of a settled expression: NaN or infinite where it is undefined."""
        if self.column is not None:
            return columns[self.column]
        if not self.operands:
            return np.array(self.number)
        with np.errstate(all="ignore"):
            return (FUNCTIONS | OPERATORS)[self.operation](
                *(operand.of(columns) for operand in self.operands)
            )
