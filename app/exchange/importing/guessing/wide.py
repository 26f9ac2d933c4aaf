"""Guesses for Qualtrics, and for other tables with a row for each listener."""

import re
from collections import Counter, defaultdict
from itertools import takewhile

from ..export import Export
from ..selection import EMBEDDED_FIELD, columns_like
from .common import (
    PRACTICE,
    QUESTIONS,
    Guess,
    candidates,
    column_for,
    distinct,
    looks_closed,
    question_name,
    topics,
)

_SOURCES = {"original": r"\borig|原始|原声|真人", "clone": r"\bclone|克隆|合成"}
_CONTEXT = 12
"""The characters of a heading, on each side of the stimulus, that its pattern spells out."""


def _source(text: str, question: str) -> dict[str, object]:
    sources = topics(_SOURCES, text)
    return {"source": sources[0]} if len(sources) == 1 and question != "similarity" else {}


def _is_practice(export: Export, name: str) -> bool:
    return bool(PRACTICE.search(name) or PRACTICE.search(export.headings.get(name, "")))


def guess_wide(export: Export, skip: set[str]) -> list[Guess]:
    """One entry for each loop-and-merge question or long matrix, and one for each other column."""
    piped = {name for heading in export.headings.values() for name in EMBEDDED_FIELD.findall(heading)}
    values = {name: distinct(export.rows[name]) for name in candidates(export, skip | piped)}
    first_asked: dict[str, str] = {}
    guesses = []
    for pattern, names in _numbered(export, list(values)).items():
        headings, seen_in = [export.headings[name] for name in names], [values.pop(name) for name in names]
        series = _series(pattern, headings, seen_in, first_asked)
        practice = [name for name in names if _is_practice(export, name)]
        if practice == names:
            guesses.append(series._replace(entry={**series.entry, "kind": "practice"}))
            continue
        for name in practice:  # A cell belongs to the first entry that selects it.
            entry = {"column": name, "question": series.entry["question"], "kind": "practice"}
            guesses.append(Guess(entry, export.headings[name], [], likely=series.likely))
        guesses.append(series)
    labelling = {column_for(field, export) for field in ("system", "speaker", "speaker_set")}
    repeats = Counter(export.headings.get(name) for name in values)
    for name, seen in values.items():
        heading = export.headings.get(name, "")
        stem = re.sub(r"_[^_]+\Z", "", name) if export.headings else "rating"
        fallback = first_asked.setdefault(heading, name) if heading and repeats[heading] > 1 else stem
        question = question_name(f"{name} {heading}", fallback)
        source = _source(f"{name} {heading.rpartition(' - ')[2]}", question)
        on_a_pair = heading and question in QUESTIONS and (source or repeats[heading] > 1)
        entry = {"column": name, "question": question, "stimulus": stem if on_a_pair else name, **source}
        if (field := EMBEDDED_FIELD.search(heading)) and export.find(field[1]):
            entry["stimulus"] = f"{{{field[1]}}}"
        if _is_practice(export, name):
            entry["kind"] = "practice"
        guesses.append(Guess(entry, heading, [seen], likely=looks_closed(seen) and name not in labelling))
    # Among questions asked of many stimuli, one that is asked once is probably about the listener.
    asked = Counter(guess.entry["question"] for guess in guesses if guess.likely for _ in guess.columns)
    once = {question for question, count in asked.items() if count == 1 < max(asked.values())} - set(
        QUESTIONS
    )
    return [guess._replace(likely=False) if guess.entry["question"] in once else guess for guess in guesses]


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
        and list(columns_like(export, pattern)) == members
    }


def _series(
    pattern: str, headings: list[str], columns: list[list[str]], first_asked: dict[str, str]
) -> Guess:
    """The stimulus is what differs between the headings, out to the marks that Qualtrics puts round it."""
    before = found[0] if (found := re.match(r".*( - |\()", _shared_start(headings))) else ""
    ending = _shared_end([heading.removeprefix(before) for heading in headings])
    after = found[0] if (found := re.search(r"( - |\)).*", ending)) else ""
    tag = pattern.replace("{n}", "").strip("_")
    fallback = first_asked.setdefault(before + after, tag) if before or after else tag
    question = question_name(f"{tag} {before} {after}", fallback)
    entry: dict[str, object] = {"column": pattern, "question": question}
    if len(set(headings)) == len(headings) and (before or after):
        start = f"*{before[-_CONTEXT:]}" if len(before) > _CONTEXT else before
        end = f"{after[:_CONTEXT]}*" if len(after) > _CONTEXT else after
        entry["heading"] = f"{start}{{stimulus}}{end}"
    else:
        entry["stimulus"] = "{n}" if pattern.startswith("{") else pattern
    entry |= _source(f"{tag} {(after or before).strip(' -').rpartition(' - ')[2]}", question)
    return Guess(entry, headings[0], columns, likely=looks_closed(list(set().union(*columns))))


def _shared_start(texts: list[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in same)


def _shared_end(texts: list[str]) -> str:
    return _shared_start([text[::-1] for text in texts])[::-1]
