"""Guesses at a question's keys, from the values that its cells hold."""

import re

from ...formats import cells
from ...formats.spelling import plain
from ..mapping import value_key
from ..outcomes import TIE

MOST_POINTS = 11
_MUSHRA_ROLES = {
    "hidden_reference": r"(hidden_?)?ref(erence)?|h_?r|original",
    "mid_anchor": r"(anchor|lp)_?(70|7|7k|7_?khz|7000)|mid_?anchor|anchor_?mid",
    "low_anchor": r"(anchor|lp)_?(35|3\.5|3\.5k|3\.5_?khz|3500)|(low_?)?anchor|anchor_?low",
}
_CHOICES = {
    "first": "a|1|left|first",
    "second": "b|2|right|second",
    TIE: "tie|0|n|none|neither|both|equal|same|n/?p|no_pref(erence)?|undecided|无偏好",
}

Form = dict[str, object]


def scale_form(tool: str, columns: list[list[str]]) -> Form:
    """A scale only where the distinct values of the columns themselves show the order."""
    spelled = {value_key(value): value for column in columns for value in column}
    points = {value: _point(value) for value in spelled.values()}
    values = sorted(points, key=lambda value: (points[value] is None, points[value] or 0, value))
    numbers = [point for value in values if (point := points[value]) is not None]
    bare = all(cells.number(value) is not None for value in values)
    if bare and (len(values) > MOST_POINTS or any(point % 1 for point in numbers)):
        return {"type": "number"}
    if bare and tool != "qualtrics" and (counted := _counted_scale(tool, int(numbers[0]), int(numbers[-1]))):
        return counted
    # Qualtrics numbers choices as they were made, so columns of one question can use different codes.
    one_coding = len(values) <= 5 or max(map(len, columns)) == len(values)
    in_order = len(values) > 1 and numbers == list(range(1, len(values) + 1)) and one_coding
    return {"scale" if in_order else "unordered": values}


def _counted_scale(tool: str, lowest: int, highest: int) -> Form | None:
    if lowest < 0:
        end = max(-lowest, highest)
        return {"scale": list(range(-end, end + 1))} if 2 * end < MOST_POINTS else None
    if highest >= MOST_POINTS:
        return None
    first = 0 if tool == "jspsych" or lowest == 0 else 1
    scale = list(range(first, max(highest, first + 1) + 1))
    # jsPsych's 0 is the number of a button. In a table it is a point of the scale.
    return {"scale": scale, "values": scale} if first == 0 and tool != "jspsych" else {"scale": scale}


def _point(value: str) -> float | None:
    """A value's number, or that which starts a label such as "5 - very similar"."""
    labelled = re.match(r"([0-9]{1,2})\s*[-=:：（( ]", value)
    return float(labelled[1]) if labelled else cells.number(value)


def mushra_form(values: list[str], systems: list[str]) -> Form | None:
    """For scores up to 100 among which is a hidden reference or an anchor."""
    scores = [cells.number(value) for value in values]
    if not all(score is not None and 0 <= score <= 100 for score in scores):
        return None
    roles = {
        role: system
        for role, pattern in _MUSHRA_ROLES.items()
        for system in systems
        if re.fullmatch(pattern, plain(system))
    }
    return (
        {"type": "mushra", **roles} if roles and max(filter(None, scores), default=0) > MOST_POINTS else None
    )


def preference_form(values: list[str]) -> Form:
    """Cells that name the preferred system need no options, unless there are ties."""
    meanings = {
        value: next(
            (word for word, pattern in _CHOICES.items() if re.fullmatch(pattern, value_key(value))), value
        )
        for value in sorted(values)
    }
    if "2" not in map(value_key, values):  # With only 0 and 1, either could be the first.
        meanings |= {value: value for value in values if value_key(value) in ("0", "1")}
    if all(value == meaning for value, meaning in meanings.items()):
        return {"type": "preference"}
    return {"type": "preference", "options": meanings}


def abx_form(values: list[str]) -> Form:
    if "undecided" in values:
        return {"type": "abx", "options": {"correct": "right", "incorrect": "wrong", "undecided": TIE}}
    return {"type": "abx"}
