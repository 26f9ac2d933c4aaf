"""First guesses at which cells of an export are answers, and to what. A person corrects them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

import pandas as pd

from ..formats import cells
from ..formats.spelling import plain
from .export import PRIVATE, SIDE_COLUMNS, Export, translated
from .jspsych import audio_in
from .mapping import FIELDS
from .qualtrics import METADATA
from .trials import given

_ROLES = {
    "recruiter_id": r"prolific|worker ?id|\b(sona|pid|mturk)\b|(participant|student) id|学号|被试编号",
    "headphones": r"headphone|earphone|耳机",
    "age": r"\bage\b|how old|年龄",
    "gender": r"\b(gender|sex)\b|性别",
    "eligibility": r"native (speaker|language)|hearing|consent|母语|听力|同意",
}
_QUESTIONS = {
    "similarity": r"simil|\bsim\b|same (speaker|person)|相似|同一个人",
    "intelligibility": r"intelligib|\bintel|understand|可懂|听懂|理解|清晰",
    "naturalness": r"natural|自然",
}
_SOURCES = {"original": r"\borig|原始|原声|真人", "clone": r"\bclone|克隆|合成"}
_COLUMN_NAMES = {
    "listener": "(participant|subj(ect)?|rater|judge|respondent|worker|listener|run|prolific)(_?p?id)?|p?id"
    "|被试(编号)?",
    "stimulus": "stimulus|stim|file(_?name)?|audio|clip|sample|pair",
    "speaker": "speaker(_id)?|talker|voice|说话人",
    "system": "system|model|vendor|系统",
    "item": "item|sentence|utterance",
    "question": "question|measure",
}
_MAX_UNLIKELY = 20
_MAX_POINTS = 12
MISSING = ("-99", *cells.MISSING)


@dataclass(frozen=True)
class Guess:
    entry: Mapping[str, object]
    """The keys of an entry under `answers`."""
    comment: str
    columns: list[list[str]]
    """The distinct values of each column that the entry selects."""
    likely: bool = True


def distinct(values: pd.Series) -> list[str]:
    return given(values.drop_duplicates(), MISSING).tolist()


def column_for(field: str, export: Export) -> str | None:
    named = (
        name for name in export.rows.columns if re.fullmatch(_COLUMN_NAMES.get(field, field), plain(name))
    )
    return export.find(field) or next(named, None)


def _topics(patterns: dict[str, str], text: str) -> list[str]:
    words = plain(text).replace("_", " ")
    return [topic for topic, pattern in patterns.items() if re.search(pattern, words)]


def listener_columns(export: Export) -> dict[str, list[str]]:
    """Columns that say something of the listener, by role. They have one value for each listener."""
    roles = defaultdict(list)
    for name in export.rows.columns:
        text = f"{name} {export.headings.get(name, '')}"
        if name in METADATA or SIDE_COLUMNS.search(name) or _topics(_QUESTIONS, text):
            continue
        for role in _topics(_ROLES, text)[:1]:
            values = given(export.rows[name], MISSING)
            if len(values) and values.groupby(export.listeners).nunique().max() == 1:
                roles[role].append(name)
    return roles


def _question_name(text: str, fallback: str) -> str:
    name = re.sub(r"\W+", "_", fallback).strip("_")
    return next(iter(_topics(_QUESTIONS, text)), name if name.isidentifier() else "rating")


def _source(text: str, question: str) -> dict[str, object]:
    sources = _topics(_SOURCES, text)
    return {"source": sources[0]} if len(sources) == 1 and question != "similarity" else {}


def _closed(values: list[str]) -> bool:
    """Whether values look chosen from a scale or a slider, not typed."""
    numeric = all(cells.number(value) is not None for value in values)
    return bool(values) and (numeric or (len(values) <= _MAX_POINTS and max(map(len, values)) <= 40))


def _candidates(export: Export, skip: set[str]) -> list[str]:
    names = (name for name in export.rows.columns if name not in skip and name not in METADATA)
    return [name for name in names if not SIDE_COLUMNS.search(name) and not PRIVATE.search(plain(name))]


def guess_wide(export: Export, skip: set[str]) -> list[Guess]:
    """One entry for each loop-and-merge question or long matrix, and one for each other column."""
    values = {name: distinct(export.rows[name]) for name in _candidates(export, skip)}
    first_asked: dict[str, str] = {}
    guesses = [
        _series(
            pattern, [export.headings[name] for name in names], [values.pop(n) for n in names], first_asked
        )
        for pattern, names in _numbered(export, list(values)).items()
    ]
    repeats = Counter(export.headings.get(name) for name in values)
    for name, seen in values.items():
        heading = export.headings.get(name, "")
        stem = re.sub(r"_[^_]+\Z", "", name) if export.headings else "rating"
        fallback = first_asked.setdefault(heading, name) if heading and repeats[heading] > 1 else stem
        question = _question_name(f"{name} {heading}", fallback)
        source = _source(f"{name} {heading.rpartition(' - ')[2]}", question)
        on_a_pair = heading and question in _QUESTIONS and (source or repeats[heading] > 1)
        entry = {"column": name, "question": question, "stimulus": stem if on_a_pair else name, **source}
        guesses.append(Guess(entry, heading, [seen], likely=_closed(seen)))
    # Among questions asked of many stimuli, one that is asked once is probably about the listener.
    asked = Counter(guess.entry["question"] for guess in guesses if guess.likely for _ in guess.columns)
    once = {question for question, count in asked.items() if count == 1 < max(asked.values())} - set(
        _QUESTIONS
    )
    return [replace(guess, likely=False) if guess.entry["question"] in once else guess for guess in guesses]


def _numbered(export: Export, names: list[str]) -> dict[str, list[str]]:
    """Qualtrics's loops (`4_cat`) and matrices (`Q6_9`), under a pattern that selects just their columns."""
    groups = defaultdict(list)
    for name in filter(export.headings.__contains__, names):
        looped = re.fullmatch(r"[0-9]+_(.+)", name)
        groups[f"{{n}}_{looped[1]}" if looped else re.sub(r"_[0-9]+\Z", "_{n}", name)].append(name)
    return {
        pattern: members
        for pattern, members in groups.items()
        if len(members) > (1 if pattern.startswith("{") else 3)
        and list(export.columns_like(pattern)) == members
    }


def _series(
    pattern: str, headings: list[str], columns: list[list[str]], first_asked: dict[str, str]
) -> Guess:
    """The stimulus is what differs between the headings, out to the marks that Qualtrics puts round it."""
    before = found[0] if (found := re.match(r".*( - |\()", _shared_start(headings))) else ""
    ending = _shared_start([heading[len(before) :][::-1] for heading in headings])[::-1]
    after = found[0] if (found := re.search(r"( - |\)).*", ending)) else ""
    tag = pattern.replace("{n}", "").strip("_")
    fallback = first_asked.setdefault(before + after, tag) if before or after else tag
    question = _question_name(f"{tag} {before} {after}", fallback)
    entry: dict[str, object] = {"column": pattern, "question": question}
    if len(set(headings)) == len(headings) and (before or after):
        start, end = "*" * (len(before) > 12) + before[-12:], after[:12] + "*" * (len(after) > 12)
        entry["heading"] = f"{start}{{stimulus}}{end}"
    else:
        entry["stimulus"] = "{n}" if pattern.startswith("{") else pattern
    entry |= _source(f"{tag} {(after or before).strip(' -').rpartition(' - ')[2]}", question)
    return Guess(entry, headings[0], columns, likely=_closed(list(set().union(*columns))))


def _shared_start(texts: list[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in same)


def _labels(export: Export, fields: list[str]) -> dict[str, str]:
    return {field: column for field in fields if (column := column_for(field, export))}


def guess_long(export: Export, skip: set[str]) -> list[Guess]:
    """One entry for each column of ratings, or for each question that a column names."""
    labels = _labels(export, list(FIELDS))
    asked = column_for("question", export)
    others = _candidates(export, {*skip, *labels.values(), asked or ""})
    for names in (["rating"], ["response", "answer", "score", "value", "评分"]):
        if columns := [name for name in others if plain(name) in names]:
            break
    else:
        columns = [name for name in others if _topics(_QUESTIONS, name)] or [
            name for name in others if cells.holds_numbers(export.rows[name])
        ]
    fields = {field: f"{{{column}}}" for field, column in labels.items()}
    guesses = []
    for name in columns:
        groups = (
            export.rows[name].groupby(export.rows[asked], sort=False)
            if asked
            else [(name, export.rows[name])]
        )
        for question, values in groups:
            where = {"where": {asked: question}} if asked else {}
            entry = {"column": name, **where, "question": _question_name("", str(question)), **fields}
            guesses.append(Guess(entry, "", [seen := distinct(values)], likely=_closed(seen)))
    return guesses


def guess_jspsych(export: Export, skip: set[str]) -> list[Guess]:
    """One entry for each kind of event that has a response. Those that follow audio are likely."""
    rows = export.rows
    played = translated(rows["stimulus"], audio_in) != ""
    prompts = rows["stimulus"].mask(played, "")
    labels = _labels(export, ["speaker", "speaker_set", "system", "source", "item"])
    fields = {"stimulus": "{audio}", "position": "{trial_index}"} | {
        field: f"{{{name}}}" for field, name in labels.items()
    }
    guesses: list[Guess] = []
    for name in (name for name in rows.columns if re.match(r"response(\.|\Z)", name) and name not in skip):
        answered = rows[rows[name] != ""]
        for (kind, prompt), events in answered.groupby([answered["trial_type"], prompts], sort=False):
            text = " ".join(re.sub("<[^<>]*>", " ", str(prompt)).split())
            where = {"trial_type": kind} | ({"stimulus": prompt} if prompt else {})
            on_audio = (
                played.loc[events.index].all()
                or events.groupby(export.listeners)["audio"].nunique().max() > 1
            )
            fallback = name.partition(".")[2] or f"question_{sum(guess.likely for guess in guesses) + 1}"
            entry = {"column": name, "where": where, "question": _question_name(f"{name} {text}", fallback)}
            seen = distinct(events[name])
            screening = "headphones" in _topics(_ROLES, f"{text} {events['audio'].iloc[0]}")
            likely = _closed(seen) and not screening and (len(seen) > 1 or len(events) < 3)
            if on_audio:
                guesses.append(Guess({**entry, **fields}, text, [seen], likely))
            elif len(seen) > 1 or "." in name:
                guesses.append(Guess(entry, text, [seen], likely and not played.any()))
    unlikely = [guess for guess in guesses if not guess.likely]
    return [guess for guess in guesses if guess.likely] + unlikely[:_MAX_UNLIKELY]
