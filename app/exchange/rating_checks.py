"""Finding ratings that are not points of their scale. Every command that reads ratings applies this."""

import json
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...stimuli.errors import InputError
from .formats import cells

_SLIDER_END = 100
_MOST_POINTS = 12
"""More distinct values than this come from a slider, on which gaps are usual."""
_PLAUSIBLE_POINTS = (-10, 11)
_USUAL_TOPS = (5, 7)
_WIDEST_GAP = 3
_RARE = 0.1
"""An end point that is at most this common, beside its neighbour, is taken for a slip."""
_MOST_PROBLEMS = 10


class _Ends(NamedTuple):
    low: float
    high: float


def require_on_scale(
    ratings: pd.Series, path: Path, questions: pd.Series | None = None, codebook: pd.DataFrame | None = None
) -> None:
    """`ratings` are numbers, indexed by row. `questions` says which question each row answers.

    A question that the codebook lacks is held to the scale that its other ratings show.
    """
    scales = {} if codebook is None else scale_points(codebook)
    groups = [("", ratings)] if questions is None else ratings.groupby(questions, sort=False)
    problems = []
    for question, given in groups:
        counts = given.value_counts()
        if points := len(scales.get(str(question), ())):
            ends, scale = _Ends(1, points), f"the codebook's scale for {question}, 1 to {points}"
        else:
            ends = _apparent_ends(counts[counts.index % 1 == 0].sort_index())
            scale = f"the scale of the others, {ends.low:g} to {ends.high:g}"
        wrong = [value for value in counts.index if value % 1 or not ends.low <= value <= ends.high]
        for value in wrong[:_MOST_PROBLEMS]:
            fault = "not a whole number" if value % 1 else f"off {scale}"
            problems.append(
                cells.problem_in(
                    given[given == value],
                    path,
                    f"the rating {value:g} is {fault}. Correct it or empty the cell. "
                    "If it is meant, give the scale in `soundalike import table`.",
                )
            )
    if problems:
        raise InputError(*problems)


def scale_points(codebook: pd.DataFrame) -> dict[str, list[float]]:
    """For each question with a scale, the number that each of its points stands for."""
    rows = codebook[(codebook["table"] == "questions") & (codebook["analysis"] == "ordinal")]
    return {
        name: json.loads(values) if values else list(range(1, len(json.loads(scale)) + 1))
        for name, scale, values in rows[["name", "scale", "values"]].itertuples(index=False)
        if scale
    }


def _apparent_ends(counts: pd.Series) -> _Ends:
    """The ends of an undeclared scale, leaving out what looks like a typing slip or a missing-value code.

    That is a value far from the rest, or a very rare one just beyond the points 1 to 5 or 1 to 7.
    """
    if counts.empty:
        return _Ends(1, _SLIDER_END)
    if len(counts) > _MOST_POINTS:
        signed = (counts.index < 0).sum() > 2  # One or two negative values are codes, such as −99.
        return _Ends(-_SLIDER_END if signed else 0, _SLIDER_END)
    points = _main_run(counts)
    if len(points) > 2 and points[-2] in _USUAL_TOPS and counts[points[-1]] <= _RARE * counts[points[-2]]:
        points.pop()
    if points[:2] == [0, 1] and points[-1] in _USUAL_TOPS and counts[0] <= _RARE * counts[1]:
        points.pop(0)
    return _Ends(points[0], points[-1])


def _main_run(counts: pd.Series) -> list[float]:
    """Of the runs of values that lie close together, the one with the most plausible ratings."""
    values = pd.Series(counts.index, index=counts.index)
    # A gap within 0 to 7 is no break: few listeners may have used only the two ends of a scale.
    breaks = (values.diff() > _WIDEST_GAP) & ((values > max(_USUAL_TOPS)) | (values.shift() < 0))
    runs = breaks.cumsum()
    plausible = counts.where(values.between(*_PLAUSIBLE_POINTS), 0)
    if not plausible.any():
        return values.tolist()
    return values[runs == plausible.groupby(runs).sum().idxmax()].tolist()
