"""What a fit has to tell its reader, as a sentence that a program can also tell apart by its code."""

from typing import Literal, Self

WarningCode = Literal[
    "absorbed_group",
    "crossed_names",
    "empty_cell",
    "failed_refits",
    "intercept_kept",
    "missing_rows",
    "not_converged",
    "not_estimable",
    "not_identified",
    "separation",
    "simulated",
    "singular",
    "unused_level",
]


class FitWarning(str):
    """The `fact`, followed by any `advice` to whoever wrote the formula. docs/models.md lists the codes."""

    code: WarningCode
    fact: str
    advice: str

    def __new__(cls, code: WarningCode, fact: str, advice: str = "") -> Self:
        warning = super().__new__(cls, f"{fact} {advice}".rstrip())
        warning.code, warning.fact, warning.advice = code, fact, advice
        return warning

    def __reduce__(self) -> tuple[type[Self], tuple[WarningCode, str, str]]:
        return type(self), (self.code, self.fact, self.advice)


NOT_CONVERGED = FitWarning(
    "not_converged",
    "The fit did not converge, so it gives no estimates.",
    "The usual cause is too few answers for the random effects, which then fit them almost exactly. "
    "Remove a random slope or a random term.",
)
