"""Writing the first mapping for an export, with comments that say what to check."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ..codebook import COLUMNS
from ..formats import cells
from ..formats.spelling import plain
from .export import PRIVATE, Export
from .guessing import Guess, column_for, distinct, guess_jspsych, guess_long, guess_wide, listener_columns
from .mapping import value_key

_YES = re.compile(r"(yes|true|是的?)(\W.*|_.*)?")
_MAX_POINTS = 11
_MAX_SHOWN = 12


def draft_mapping(tool: str, export: Export) -> str:
    listener = None if tool == "qualtrics" else column_for("listener", export)
    long = listener is not None and (
        export.rows[listener].nunique() * 2 <= len(export.rows) or bool(column_for("stimulus", export))
    )
    if listener and (long or tool == "jspsych"):
        export = replace(export, listeners=export.rows[listener])
    roles = listener_columns(export)
    skip = {listener or "", *(name for names in roles.values() for name in names)}
    if tool == "table" and listener and not long and export.rows[listener].duplicated().any():
        # In a wide table, a second row under one id is a second attempt.
        roles["recruiter_id"], listener = [listener], None
    guess = guess_jspsych if tool == "jspsych" else guess_long if long else guess_wide
    guesses = guess(export, skip)
    lines = [
        _comment(f"How to read {export.name.name}. Every line is a guess: correct it, then import again."),
        "",
        *_identity(tool, export, listener, roles["recruiter_id"]),
        *_screening(export, roles),
        *_questions(tool, guesses),
        *_answers(guesses),
        *_kept(export, guesses, skip) * long * (tool == "table"),
    ]
    return "\n".join(lines).rstrip() + "\n"


def _yaml(value: object) -> str:
    """Flow style, with quotes only where they are needed."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    text = str(value)
    if re.fullmatch(r"-?\w[\w./-]*", text) and text.lower() != "null":
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in quoted)


def _comment(text: str) -> str:
    return "# " + "".join(
        filter(str.isprintable, text if len(text) < 130 else f"{text[:80]} ... {text[-40:]}")
    )


def _about(export: Export, name: str) -> str:
    values = sorted(distinct(export.rows[name]))
    return _comment(f"{export.headings.get(name) or name} Values: {', '.join(values[:_MAX_SHOWN])}")


def _identity(tool: str, export: Export, listener: str | None, recruiter_ids: list[str]) -> Iterator[str]:
    if tool != "qualtrics":
        unit = "row" if tool == "table" else "file"
        yield f"# The column that tells listeners apart. Without it, each {unit} is one listener."
        yield f"listener: {_yaml(listener)}" if listener else "# listener: COLUMN"
    elif "Status" in export.rows:
        yield "# Previews, tests and spam are set aside. To choose for yourself, list the statuses to keep."
        yield f"# statuses: {_yaml(sorted(distinct(export.rows['Status'])))}"
    yield "# A person's id, such as Prolific's, which is not written out. Its second attempt is a duplicate."
    yield f"recruiter_id: {_yaml(recruiter_ids[0])}" if recruiter_ids else "# recruiter_id: COLUMN"
    yield "# Values that mean no answer, besides an empty cell and NA."
    yield from ("missing: [-99]", "")


def _screening(export: Export, roles: dict[str, list[str]]) -> Iterator[str]:
    yield "# Under `accept`, list the values that let a listener stay. Any other value excludes."
    for number, name in enumerate(roles["headphones"]):
        yes = [value for value in distinct(export.rows[name]) if _YES.fullmatch(plain(value))]
        line = f"headphones: {_yaml({'column': name, 'accept': yes})}  {_about(export, name)}"
        yield f"# {line}" if number else line
    if not roles["headphones"]:
        yield "# headphones: {column: COLUMN, accept: [Yes]}"
    yield "# headphone_test: {answers: [{column: COLUMN, expected: 2}, ...], needed: 5}"
    yield "# eligibility:"
    for name in roles["eligibility"]:
        yield f"#   - {_yaml({'column': name, 'accept': []})}  {_about(export, name)}"
    if not roles["eligibility"]:
        yield "#   - {column: COLUMN, accept: [Yes]}"
    yield from (
        "",
        "# Columns for listeners.csv. To name codes: {column: COLUMN, labels: {1: female, 2: male}}",
    )
    found = {role: roles[role][0] for role in ("age", "gender") if roles[role]}
    yield "demographics:" if found else "# demographics: {age: COLUMN}"
    yield from (f"  {role}: {_yaml(name)}  {_about(export, name)}" for role, name in found.items())
    yield ""


def _questions(tool: str, guesses: list[Guess]) -> Iterator[str]:
    yield "# `scale` lists every point as the export writes it, lowest first, even those that nobody chose."
    yield "# Where the order cannot be told, the key is `unordered`: put the values in order and rename it."
    yield "# Other questions have `options: [a, b]`, `type: number` or `type: text`."
    yield "questions:"
    columns: dict[object, list[list[str]]] = defaultdict(list)
    first: dict[object, Guess] = {}
    for guess in (guess for guess in guesses if guess.likely):
        columns[guess.entry["question"]] += guess.columns
        first.setdefault(guess.entry["question"], guess)
    for name, guess in first.items():
        yield f"  {_yaml(name)}:" + f"  {_comment(guess.comment)}" * bool(guess.comment)
        slider = "slider" in str(guess.entry.get("where"))
        yield f"    {'type: number' if slider else _form(tool, columns[name])}"
    yield ""


def _form(tool: str, columns: list[list[str]]) -> str:
    """A scale only where the values themselves show the order."""
    spelled = {value_key(value): value for column in columns for value in column}
    points = {value: _point(value) for value in spelled.values()}
    values = sorted(points, key=lambda value: (points[value] is None, points[value] or 0, value))
    numbers = [point for value in values if (point := points[value]) is not None]
    bare = all(cells.number(value) is not None for value in values)
    if bare and (len(values) > _MAX_POINTS or any(point % 1 for point in numbers)):
        return "type: number"
    if bare and tool != "qualtrics" and numbers[0] >= 0 and numbers[-1] < _MAX_POINTS:
        first = 0 if tool == "jspsych" or numbers[0] == 0 else 1
        scale = list(range(first, max(int(numbers[-1]), first + 1) + 1))
        return f"scale: {_yaml(scale)}" + "  # jsPsych counts buttons from 0, left to right" * (
            tool == "jspsych"
        )
    # Qualtrics numbers choices as they were made, so columns of one question can use different codes.
    one_coding = len(values) <= 5 or max(map(len, columns)) == len(values)
    counted = len(values) > 1 and numbers == list(range(1, len(values) + 1)) and one_coding
    return f"{'scale' if counted else 'unordered'}: {_yaml(values)}"


def _point(value: str) -> float | None:
    """A value's number, or that which starts a label such as "5 - very similar"."""
    labelled = re.match(r"([0-9]{1,2})\s*[-=:：（( ]", value)
    return float(labelled[1]) if labelled else cells.number(value)


def _answers(guesses: list[Guess]) -> Iterator[str]:
    yield "# Which cells answer which question. An entry can also give speaker, speaker_set, system, item,"
    yield "# source (original or clone) and kind (practice, or attention with `expected`)."
    yield "answers:"
    for guess in guesses:
        comment = f"  {_comment(guess.comment)}" if guess.comment else ""
        yield f"  {'' if guess.likely else '# '}- {_yaml(guess.entry)}{comment}"
    yield from (
        "",
        "# To label all stimuli at once, give a pattern of their names, or a table with a stimulus column.",
    )
    yield '# stimulus_pattern: "{speaker_set}_{speaker}_{system}"'
    yield from ("# stimulus_table: labels.csv", "")


def _kept(export: Export, guesses: list[Guess], skip: set[str]) -> list[str]:
    used = {str(value).strip("{}") for guess in guesses for value in guess.entry.values()}
    others = [name for name in export.rows.columns if name not in {*skip, *used, *COLUMNS["trials"]}]
    others = [name for name in others if not PRIVATE.search(plain(name))]
    return ["# Further columns for trials.csv.", f"keep: {_yaml(others)}"] if others else []
