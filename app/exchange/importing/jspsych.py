"""jsPsych's output, versions 6 and later, as JSON or CSV: one row for each event of any kind."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ....stimuli.errors import InputError
from ..formats import cells
from ..formats.files import decode, read_bytes, unescaped
from ..formats.grids import MAX_MEGABYTES, tidy
from ..formats.spelling import plain
from ..tables import read_table
from .export import Export, stack, translated
from .mapping import ImportMapping

_OLDER_ANSWERS = ("responses", "button_pressed", "key_press")
"""Version 7 calls them all `response`."""
_ALWAYS = ("trial_type", "trial_index", "stimulus", "response")
_COLUMNS = (*_ALWAYS, *_OLDER_ANSWERS)
_EMPTY = ("NA", "NaN", "nan", "<NA>")
_LONGEST_LITERAL = 100_000
_AUDIO = re.compile(r"""[^"'<>=]{1,300}\.(?:wav|mp3|ogg|flac|m4a|opus)(?![^"'?\s>])""", re.IGNORECASE)
_NEXT_VALUE = re.compile(r"[^\s,]")


def read_jspsych(files: Sequence[Path], mapping: ImportMapping | None) -> Export:
    """Adds `file`, `audio` and `previous_audio` (the last two heard), and `response.NAME` for surveys."""
    name, rows = stack({path: _events(path) for path in files})
    export = Export(name, rows, rows["file"])
    people = (
        cells.identifiers(export.column(mapping.listener), name)
        if mapping and mapping.listener
        else rows["file"]
    )
    # The count of events starts again when somebody takes the experiment again.
    index = cells.numbers(rows["trial_index"], name)
    first = (index == index.groupby(people).transform("min")) & (index != index.groupby(people).shift())
    attempt = first.groupby(people).cumsum().clip(lower=1)
    listeners = people.where(attempt == 1, people + " (" + attempt.astype("str") + ")")
    repeated = listeners[attempt > 1] if mapping and mapping.listener else ()
    return Export(name, rows, listeners, repeated=frozenset(repeated), used=set(rows.columns))


def _events(path: Path) -> pd.DataFrame:
    if path.suffix.lower() in (".json", ".jsonl", ".txt"):
        events = _json_events(path)
    else:
        events = read_table(path, required=["trial_type"], known=_COLUMNS)
    if events.empty or "trial_type" not in events:
        raise InputError(f"{path} holds no jsPsych events, each of which has a trial_type.")
    events = events.mask(events.isin(["null", "undefined"]), "")
    # R and pandas write an empty cell back in their own words.
    events = events.replace(
        {name: dict.fromkeys(_EMPTY, "") for name in ("stimulus", "response", *_OLDER_ANSWERS)}
    )
    events = events.assign(**{name: "" for name in _ALWAYS if name not in events})
    for older in (name for name in _OLDER_ANSWERS if name in events):
        events["response"] = events["response"].mask(events["response"] == "", events.pop(older))
    surveys = events["response"][events["response"].str.startswith("{")].map(_survey)
    parts = pd.DataFrame(surveys.tolist(), surveys.index).reindex(events.index).astype("str").fillna("")
    events.loc[surveys.index[surveys.map(bool).astype(bool)], "response"] = ""
    events = pd.concat([events.drop(columns=parts.columns, errors="ignore"), parts], axis="columns")
    return events.assign(**_heard(events), file=events.get("file", path.stem))


def _heard(events: pd.DataFrame) -> dict[str, pd.Series]:
    """An answer often comes on a later row than its audio."""
    played = translated(events["stimulus"], audio_in).astype("str")
    run = (pd.to_numeric(events["trial_index"], errors="coerce").diff() < 0).cumsum()
    played = played[played != ""]
    columns = {"audio": played, "previous_audio": played.groupby(run).shift(fill_value="")}
    return {
        name: column.reindex(events.index).groupby(run).ffill().fillna("")
        for name, column in columns.items()
        if name not in events
    }


def audio_in(stimulus: str) -> str:
    """The file that an event played: its stimulus, or the last source named in its HTML."""
    pieces = (_AUDIO.match(piece) for piece in reversed(re.split("""["'<>=]""", stimulus)))
    return next((found[0].strip().replace("\\", "/") for found in pieces if found), "")


def _survey(text: str) -> dict[str, str]:
    """JSON, or a dictionary as Python prints it. Anything else is typed text that starts with a brace."""
    for read in (json.loads, _python_literal):
        with suppress(ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError):
            return {f"response.{cell_text(name)}": cell_text(value) for name, value in read(text).items()}
    return {}


def _python_literal(text: str) -> Any:
    """Only constants, lists and dictionaries are read. Nothing is run."""
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text[:_LONGEST_LITERAL])


def cell_text(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else cells.as_text(value)
    return tidy(unescaped(text))


def _json_events(path: Path) -> pd.DataFrame:
    """A list of events, or several in a row as JATOS writes them, or one event on each line."""
    text = decode(read_bytes(path, megabytes=MAX_MEGABYTES), path).strip()
    events: list[Any] = []
    position = 0
    try:
        while position < len(text):
            value, position = json.JSONDecoder().raw_decode(text, position)
            value = value.get("trials", value) if isinstance(value, dict) else value
            events += value if isinstance(value, list) else [value]
            following = _NEXT_VALUE.search(text, position)
            position = following.start() if following else len(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again.") from None
    if not all(isinstance(event, dict) for event in events):
        raise InputError(f"{path} is not a list of jsPsych events.")
    rows = [
        {
            plain(name) if plain(name) in _COLUMNS else unescaped(name): cell_text(value)
            for name, value in event.items()
        }
        for event in events
    ]
    return pd.DataFrame(rows, index=range(1, len(rows) + 1)).astype("str").fillna("")
