"""Which accents to speak in, and how strongly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError

TOO_STRONG = 2
"""The paper goes up to 1. This bound also catches 0,2 typed for 0.2."""
UNNAMED_BASE = "base"


@dataclass(frozen=True)
class Condition:
    system: str
    accent: str
    mix: dict[str, float]
    """The α of each accent that takes part. The base model has none."""

    def columns(self, accents: Sequence[str]) -> dict[str, str]:
        """Its cells of the stimulus table. A mix has no single `alpha`."""
        alpha = "" if len(self.mix) > 1 else f"{sum(self.mix.values()):g}"
        each = {alpha_column(accent): f"{self.mix.get(accent, 0):g}" for accent in accents}
        return {"accent": self.accent, "alpha": alpha, **each}


def alpha_column(accent: str) -> str:
    """The column of the stimulus table that holds one accent's own α."""
    return f"alpha_{accent}"


def accents_in(accent: str) -> list[str]:
    """The accents that a cell of the column `accent` names: `Spanish+British` is a mix of two."""
    return [name.strip() for name in accent.split("+") if name.strip()]


def parse_conditions(accents: Sequence[str], typed: str, base: str = "") -> list[Condition]:
    """Read α values such as `0,0.5,1`, which apply to each accent alone, and `0.3+0.7`, which mix them all.

    α = 0 is the base model whatever the vector, so it is one condition. `base` names its accent.
    """
    names = [*accents, base]
    if len({name.casefold() for name in names}) < len(names):
        raise InputError(f"Each accent may be given once, but these are {', '.join(filter(None, names))}.")
    entries = [tuple(_number(part, typed) for part in entry.split("+")) for entry in typed.split(",")]
    if len(set(entries)) < len(entries):
        raise InputError(f"--alpha {typed} repeats a value. Write decimals with a point, as in 0,0.5,1.")
    mixes: list[dict[str, float]] = [{}] if base else []
    for alphas in entries:
        if len(alphas) == 1:
            mixes += [{accent: alphas[0]} for accent in accents]
        elif len(alphas) == len(accents):
            mixes.append(dict(zip(accents, alphas, strict=True)))
        else:
            raise InputError(
                f"--alpha {typed} mixes {len(alphas)} accents. Give as many --vector options, "
                f"not {len(accents)}."
            )
    conditions = (_condition(mix, base) for mix in mixes)
    return list({condition.system: condition for condition in conditions}.values())


def _condition(mix: dict[str, float], base: str) -> Condition:
    mix = {accent: alpha for accent, alpha in mix.items() if alpha}
    if not mix:
        return Condition(base or UNNAMED_BASE, base, mix)
    return Condition("+".join(f"{accent}_{alpha:g}" for accent, alpha in mix.items()), "+".join(mix), mix)


def _number(part: str, typed: str) -> float:
    try:
        alpha = float(part)
    except ValueError:
        alpha = math.nan
    if not abs(alpha) < TOO_STRONG:
        raise InputError(
            f"--alpha {typed}: “{part.strip()}” is not a number between -{TOO_STRONG} and {TOO_STRONG}. "
            "Write a list such as 0,0.5,1 or a mix such as 0.3+0.7."
        )
    return alpha
