"""Writing the first mapping for an export, with comments that say what to check."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..codebook import COLUMNS
from ..formats.spelling import plain
from ..formats.yaml_writing import comment, inline
from .export import PRIVATE, Export
from .guessing.common import Guess, column_for, distinct, listener_columns, with_practice
from .guessing.events import guess_jspsych
from .guessing.forms import scale_form
from .guessing.long import guess_long, is_long, unnamed_listener
from .guessing.stimuli import real_systems, stimulus_pattern
from .guessing.tools import guess_mturk, guess_praat, guess_webmushra, is_praat, webmushra_listener
from .guessing.wide import guess_wide
from .mturk import WORKER, is_mturk
from .webmushra import is_webmushra

_YES = re.compile(r"(yes|true|是的?)(\W.*|_.*)?")
_MAX_SHOWN = 12


class _Shape(NamedTuple):
    """How an export is laid out."""

    guess: Callable[[Export, set[str]], list[Guess]]
    listener: str | None
    missing: tuple[str, ...] = ("-99",)


def _shape_of(tool: str, export: Export) -> _Shape:
    if tool == "qualtrics":
        return _Shape(guess_wide, None)
    listener = column_for("listener", export)
    if tool == "jspsych":
        return _Shape(guess_jspsych, listener)
    if is_mturk(export):
        return _Shape(guess_mturk, WORKER)
    if is_webmushra(export):
        return _Shape(guess_webmushra, webmushra_listener(export), ("unknown",))
    if is_praat(export):
        return _Shape(guess_praat, listener, ("?", "0") if export.find("goodness") else ("?", "-99"))
    if not is_long(export, listener):
        return _Shape(guess_wide, listener)
    # Where the tables were several, and none names its listener, each file is one listener's.
    return _Shape(guess_long, listener or ("file" if "file" in export.used else unnamed_listener(export)))


def draft_mapping(tool: str, export: Export) -> str:
    guess, listener, missing = _shape_of(tool, export)
    if listener and guess is not guess_wide:
        export = replace(export, listeners=export.column(listener))
    roles = listener_columns(export)
    skip = {listener or "", *(name for names in roles.values() for name in names)}
    if listener and guess is guess_wide and export.rows[listener].duplicated().any():
        # In a wide table, a second row under one id is a second attempt.
        roles["recruiter_id"], listener = [listener], None
    guesses = with_practice(guess(export, skip), export)
    lines = [
        comment(f"How to read {export.name.name}. Every line is a guess: correct it, then import again."),
        "",
        *_identity(tool, export, listener, roles["recruiter_id"]),
        "# Values that mean no answer, besides an empty cell and NA.",
        f"missing: {inline(missing)}",
        "",
        *_screening(export, roles),
        *_questions(tool, guesses),
        *_answers(guesses),
        *_stimuli(export, guesses),
    ]
    if guess is guess_long:
        lines += _kept(export, guesses, skip)
    return "\n".join(lines).rstrip() + "\n"


def _about(export: Export, name: str) -> str:
    values = sorted(distinct(export.rows[name]))
    return comment(f"{export.headings.get(name) or name} Values: {', '.join(values[:_MAX_SHOWN])}")


def _remarked(line: str, remark: str) -> str:
    return f"{line}  {comment(remark)}" if remark else line


def _identity(tool: str, export: Export, listener: str | None, recruiter_ids: list[str]) -> Iterator[str]:
    if tool != "qualtrics":
        unit = "file" if tool == "jspsych" else "row"
        yield f"# The column that tells listeners apart. Without it, each {unit} is one listener."
        yield f"listener: {inline(listener)}" if listener else "# listener: COLUMN"
    elif "Status" in export.rows:
        yield "# Previews, tests and spam are set aside. To choose for yourself, list the statuses to keep."
        yield f"# statuses: {inline(sorted(distinct(export.rows['Status'])))}"
    yield "# A person's id, such as Prolific's, which is not written out. Its second attempt is a duplicate."
    yield f"recruiter_id: {inline(recruiter_ids[0])}" if recruiter_ids else "# recruiter_id: COLUMN"


def _screening(export: Export, roles: dict[str, list[str]]) -> Iterator[str]:
    yield "# Under `accept`, list the values that let a listener stay. Any other value excludes."
    for number, name in enumerate(roles["headphones"]):
        yes = [value for value in distinct(export.rows[name]) if _YES.fullmatch(plain(value))]
        line = f"headphones: {inline({'column': name, 'accept': yes})}  {_about(export, name)}"
        yield f"# {line}" if number else line
    if not roles["headphones"]:
        yield "# headphones: {column: COLUMN, accept: [Yes]}"
    yield "# headphone_test: {answers: [{column: COLUMN, expected: 2}, ...], needed: 5}"
    verdicts = {
        name: passed
        for name in roles["verdict"]
        if (passed := [v for v in distinct(export.rows[name]) if v == "1" or _YES.fullmatch(plain(v))])
    }
    yield "eligibility:" if verdicts else "# eligibility:"
    for name, passed in verdicts.items():
        yield f"  - {inline({'column': name, 'accept': passed})}  {_about(export, name)}"
    for name in roles["eligibility"]:
        yield f"#   - {inline({'column': name, 'accept': []})}  {_about(export, name)}"
    if not roles["eligibility"] and not verdicts:
        yield "#   - {column: COLUMN, accept: [Yes]}"
    yield ""
    yield "# Columns for listeners.csv. To name codes: {column: COLUMN, labels: {1: female, 2: male}}"
    found = {role: roles[role][0] for role in ("age", "gender") if roles[role]}
    yield "demographics:" if found else "# demographics: {age: COLUMN}"
    yield from (f"  {role}: {inline(name)}  {_about(export, name)}" for role, name in found.items())
    yield ""


def _questions(tool: str, guesses: list[Guess]) -> Iterator[str]:
    yield "# `scale` lists every point as the export writes it, lowest first, even those that nobody chose."
    yield "# Where the order cannot be told, the key is `unordered`: put the values in order and rename it."
    yield "# Other questions have `options: [a, b]`, or a `type` such as number, text, preference or mushra."
    if tool == "jspsych":
        yield "# jsPsych counts buttons from 0, left to right."
    yield "questions:"
    by_question: dict[object, list[Guess]] = defaultdict(list)
    for guess in (guess for guess in guesses if guess.likely):
        by_question[guess.entry["question"]].append(guess)
    for name, own in by_question.items():
        yield _remarked(f"  {inline(name)}:", own[-1].comment)
        form = own[-1].form or scale_form(tool, [column for guess in own for column in guess.columns])
        for key, value in form.items():
            remark = "of the second sound against the first" if value == "comparison" else ""
            yield _remarked(f"    {key}: {inline(value)}", remark)
    yield ""


def _answers(guesses: list[Guess]) -> Iterator[str]:
    yield "# Which cells answer which question. An entry can also give speaker, speaker_set, system, item,"
    yield "# source (original or clone) and kind (practice, or attention with `expected`)."
    yield "answers:"
    for guess in guesses:
        yield _remarked(f"  {'-' if guess.likely else '# -'} {inline(guess.entry)}", guess.comment)
    yield ""


def _stimuli(export: Export, guesses: list[Guess]) -> Iterator[str]:
    yield "# To label all stimuli at once, give a pattern of their names, or a table with a stimulus column."
    pattern = stimulus_pattern(export, guesses)
    example = '# stimulus_pattern: "{speaker_set}_{speaker}_{system}"'
    yield f"stimulus_pattern: {inline(pattern)}" if pattern else example
    yield "# stimulus_table: labels.csv"
    yield "# The systems that are real speech, besides `original`."
    real = real_systems(export, guesses, pattern)
    yield f"original: {inline(real)}" if real else "# original: [natural]"
    yield ""


def _kept(export: Export, guesses: list[Guess], skip: set[str]) -> list[str]:
    used = {name for guess in guesses for name in guess.columns_used()}
    others = [name for name in export.rows.columns if name not in {*skip, *used, *COLUMNS["trials"]}]
    others = [name for name in others if not PRIVATE.search(plain(name))]
    return ["# Further columns for trials.csv.", f"keep: {inline(others)}"] if others else []
