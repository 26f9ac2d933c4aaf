"""Where the numbers of an axis stand. The sheet draws them, since matplotlib's own ticks are slow."""

from typing import NamedTuple

from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from .lettering import SIZE, width_of

MOST_STEPS = 6


class Tick(NamedTuple):
    along: float
    """From 0 at the start of the axis to 1 at its end."""
    label: str


def round_numbers() -> MaxNLocator:
    return MaxNLocator(MOST_STEPS, steps=[1, 2, 5, 10], min_n_ticks=2)


def ticks_of(axis: Axis) -> list[Tick]:
    start, end = axis.get_view_interval()
    values = list(axis.get_majorticklocs())
    labels = axis.get_major_formatter().format_ticks(values)
    ticks = [
        Tick((value - start) / (end - start), label) for value, label in zip(values, labels, strict=True)
    ]
    return [tick for tick in ticks if 0 <= round(tick.along, 6) <= 1]


def ticks_within(axis: Axis, length: float) -> list[Tick]:
    """For a level axis of `length` points: as many ticks as leave their numbers clear of one another."""
    locator, ticks = axis.get_major_locator(), ticks_of(axis)
    steps = MOST_STEPS
    while isinstance(locator, MaxNLocator) and steps > 1 and _crowded(ticks, length):
        steps -= 1
        locator.set_params(nbins=steps)
        ticks = ticks_of(axis)
    return ticks


def widest(ticks: list[Tick]) -> float:
    return max((width_of(tick.label) for tick in ticks), default=0)


def _crowded(ticks: list[Tick], length: float) -> bool:
    return len(ticks) > 1 and length * abs(ticks[1].along - ticks[0].along) < widest(ticks) + SIZE / 2
