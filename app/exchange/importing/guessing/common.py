"""What the guesses for every layout share: what a column's name or heading suggests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from ...formats import cells
from ...formats.spelling import plain
from ..export import PRIVATE, SIDE_COLUMNS, Export
from ..qualtrics import METADATA
from ..trials import given

ROLES = {
    "recruiter_id": r"prolific|worker ?id|\b(sona|pid|mturk)\b|(participant|student) id|学号|被试编号",
    "headphones": r"headphone|earphone|耳机",
    "age": r"\bage\b|how old|年龄",
    "gender": r"\b(gender|sex)\b|性别",
    "eligibility": r"native (speaker|language)|hearing|consent|母语|听力|同意",
    "verdict": r"\A(is )?(valid|included)\Z",
}
QUESTIONS = {
    "similarity": r"simil|\bsim\b|same (speaker|person)|相似|同一个人",
    "intelligibility": r"intelligib|\bintel|understand|可懂|听懂|理解|清晰",
    "naturalness": r"natural|自然",
}
PRACTICE = re.compile(r"practi[cs]e|\Atraining|warm[ _-]?up|familiari[sz]ation|练习|練習", re.IGNORECASE)
_COLUMN_NAMES = {
    "listener": "(participant|subj(ect)?|rater|judge|respondent|worker|listener|run|prolific|user|annotator"
    "|evaluator|assessor|vp)(_?(p?id|name|no|nr|number|code))?|p?id|被试(编号)?",
    "stimulus": "(stimulus|stim|file|audio|clip|sample|pair|wav)(_?(id|name|file|path|url))?",
    "speaker": "(target_)?(speaker|spk|talker|voice)(_?id)?|说话人",
    "system": "(system|sys|model|method|algorithm|codec|vendor|condition)(_?(id|name))?|系统",
    "item": "(item|sentence|utterance|utt|text)(_?id)?|句子",
    "question": "question|measure|attribute|dimension",
    "position": "trial(_?(number|index|no|nr))?",
}
_PHASE_COLUMNS = re.compile(r"block|phase|part|stage|task|type|event|trial|audio|stim|clip|file")
_MAX_POINTS = 12
MISSING = ("-99", *cells.MISSING)


class Guess(NamedTuple):
    entry: Mapping[str, object]
    """The keys of an entry under `answers`."""
    comment: str
    columns: list[list[str]]
    """The distinct values of each column that the entry selects."""
    likely: bool = True
    form: Mapping[str, object] | None = None
    """The keys of its question, where the values alone do not tell them."""

    @property
    def where(self) -> dict[str, str]:
        where = self.entry.get("where")
        return where if isinstance(where, dict) else {}

    def columns_used(self) -> list[str]:
        templates = [value for value in self.entry.values() if isinstance(value, str)]
        return [str(self.entry["column"]), *self.where, *re.findall(r"\{(.+?)\}", " ".join(templates))]


def distinct(values: pd.Series) -> list[str]:
    return given(values.drop_duplicates(), MISSING).tolist()


def column_for(field: str, export: Export) -> str | None:
    """The column that is named like a field. Of several, one with no empty cell."""
    pattern = _COLUMN_NAMES.get(field, field)
    named = [name for name in export.rows.columns if re.fullmatch(pattern, plain(name))]
    if field == "stimulus" and "file" in export.used and "file" in named:
        named.remove("file")  # The reader added it, and it names a table.
    if field == "position":
        named = [name for name in named if cells.holds_numbers(export.rows[name])]
    # A bare `id` may number the rows.
    named.sort(key=lambda name: (plain(name) == "id", (export.rows[name] == "").any()))
    return export.find(field) or next(iter(named), None)


def label_templates(export: Export, fields: Iterable[str]) -> dict[str, str]:
    return {field: f"{{{column}}}" for field in fields if (column := column_for(field, export))}


def topics(patterns: dict[str, str], text: str) -> list[str]:
    words = plain(text).replace("_", " ")
    return [topic for topic, pattern in patterns.items() if re.search(pattern, words)]


def listener_columns(export: Export) -> dict[str, list[str]]:
    """Columns that say something of the listener, by role. They have one value for each listener."""
    roles = defaultdict(list)
    for name in export.rows.columns:
        text = f"{name} {export.headings.get(name, '')}"
        if name in METADATA or SIDE_COLUMNS.search(name) or topics(QUESTIONS, text):
            continue
        for role in topics(ROLES, text)[:1]:
            values = given(export.rows[name], MISSING)
            if len(values) and values.groupby(export.listeners).nunique().max() == 1:
                roles[role].append(name)
    return roles


def question_name(text: str, fallback: str) -> str:
    name = re.sub(r"\W+", "_", fallback).strip("_")
    return next(iter(topics(QUESTIONS, text)), name if name.isidentifier() else "rating")


def looks_closed(values: list[str]) -> bool:
    """Whether values look chosen from a scale or a slider, not typed."""
    numeric = all(cells.number(value) is not None for value in values)
    return bool(values) and (numeric or (len(values) <= _MAX_POINTS and max(map(len, values)) <= 40))


def candidates(export: Export, skip: set[str]) -> list[str]:
    names = (name for name in export.rows.columns if name not in skip and name not in METADATA)
    return [name for name in names if not SIDE_COLUMNS.search(name) and not PRIVATE.search(plain(name))]


def with_practice(guesses: list[Guess], export: Export) -> list[Guess]:
    """Where some rows are marked as practice, entries for those rows come first, and so take them."""
    if export.listeners.is_unique:
        return guesses
    practised = []
    for name in (name for name in export.rows.columns if _PHASE_COLUMNS.search(plain(name))):
        column = export.rows[name]
        for word in sorted(
            {found[0].lower() for text in column.unique() if (found := PRACTICE.search(text))}
        ):
            marked = export.rows[column.str.lower().str.contains(word, regex=False)]
            for guess in guesses:
                own = marked
                for key, value in guess.where.items():
                    own = own[own[key] == value]
                fits = guess.likely and name not in guess.where and "kind" not in guess.entry
                if fits and (own[export.find(str(guess.entry["column"]))] != "").any():
                    entry = {**guess.entry, "where": {**guess.where, name: f"*{word}*"}, "kind": "practice"}
                    practised.append(guess._replace(entry=entry, comment=""))
        if practised:
            break
    return [*practised, *guesses]
