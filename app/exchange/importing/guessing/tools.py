"""Guesses for the tools whose tables have fixed columns: webMUSHRA, MTurk and Praat."""

import re
from collections import Counter

from ...formats.spelling import plain
from ..export import Export
from ..jspsych import audio_in
from ..mapping import value_key
from ..webmushra import PAGE, PAGE_GROUP, SESSION, questionnaire_columns
from .common import Guess, column_for, distinct, looks_closed, question_name
from .forms import abx_form, mushra_form

_SAME_NAMES = "The pages differ in their sounds. One name is taken to mean one system on all of them."


def webmushra_listener(export: Export) -> str:
    """An id that the test asked for, if each session has its own."""
    sessions = export.listeners.nunique()
    ids = [name for name in questionnaire_columns(export) if re.search(r"(\A|_)(uu)?id\Z", plain(name))]
    own = [name for name in ids if len(distinct(export.rows[name])) == sessions]
    return own[0] if own and (export.rows[own[0]] != "").all() else SESSION


def guess_webmushra(export: Export, skip: set[str]) -> list[Guess]:
    def rating(column: str, system: str, question: str) -> Guess:
        entry = {"column": column, "question": question, "system": f"{{{system}}}", "item": f"{{{PAGE}}}"}
        sounds = export.column(system).groupby(export.column(PAGE)).agg(frozenset)
        seen = distinct(export.column(column))
        return Guess(entry, _SAME_NAMES if sounds.nunique() > 1 else "", [seen], likely=bool(seen))

    guesses = []
    if export.find("rating_score"):
        guess = rating("rating_score", "rating_stimulus", "quality")
        form = mushra_form(guess.columns[0], distinct(export.column("rating_stimulus")))
        guesses.append(guess._replace(form=form))
    for sound in ("rating_reference", "rating_non_reference"):
        if export.find(f"{sound}_score"):
            guesses.append(rating(f"{sound}_score", sound, "impairment")._replace(form={"type": "number"}))
    scales = [name for name in export.rows.columns if plain(name).startswith("stimuli_rating")]
    guesses += [rating(name, "stimuli", plain(name).removeprefix("stimuli_")) for name in scales]
    if export.find("choice_answer"):
        # Where every page calls its other sound the same, only the pages' ids tell the conditions apart.
        one_name = len(distinct(export.column("choice_non_reference"))) == 1
        by_page = one_name and len(distinct(export.column(PAGE_GROUP))) > 1
        system = PAGE_GROUP if by_page else "choice_non_reference"
        seen = distinct(export.column("choice_answer"))
        entry = {"column": "choice_answer", "question": "abx", "system": f"{{{system}}}"}
        pages = {} if by_page else {"item": f"{{{PAGE}}}"}
        guesses.append(Guess(entry | pages, "", [seen], form=abx_form(seen)))
    return guesses


def guess_mturk(export: Export, skip: set[str]) -> list[Guess]:
    """Answer.rating2 is about the clip in the input column with the same number, or in the only one."""
    rows = export.rows
    inputs = [name for name in rows.columns if name.lower().startswith("input.")]
    clips = [name for name in inputs if any(map(audio_in, distinct(rows[name])[:20]))] or inputs
    by_number = Counter(map(_number_in, clips))
    guesses = []
    for name in rows.columns:
        if not name.lower().startswith("answer.") or name in skip or name.rpartition(".")[0] in rows:
            continue
        own = [clip for clip in clips if _number_in(clip) == _number_in(name) or len(by_number) == 1]
        stem = re.sub(r"[0-9]+|\.label\Z", "", name.partition(".")[2])
        entry = {"column": name, "question": question_name(stem, stem)}
        seen = distinct(rows[name])
        timing = re.search("time|duration", plain(name))
        if own:
            entry["stimulus"] = f"{{{own[-1]}}}"
        comment = f"The last of {', '.join(own)} is taken for the sound rated." if len(own) > 1 else ""
        guesses.append(Guess(entry, comment, [seen], likely=bool(own) and looks_closed(seen) and not timing))
    return guesses


def _number_in(name: str) -> int | None:
    numbers = re.findall("[0-9]{1,9}", name)
    return int(numbers[-1]) if numbers else None


def is_praat(export: Export) -> bool:
    """The table that ExperimentMFC's "Collect to Table" makes, with nothing added that labels a trial."""
    labelled = any(column_for(field, export) for field in ("system", "speaker", "item", "question"))
    return (
        all(map(export.find, ("subject", "stimulus", "response")))
        and not labelled
        and not export.find("rating")
    )


def guess_praat(export: Export, skip: set[str]) -> list[Guess]:
    """A trial that was not reached has the response ? and the goodness 0."""
    stimulus = f"{{{column_for('stimulus', export)}}}"
    guesses = []
    for name, unanswered in (("response", "?"), ("goodness", "0")):
        if export.find(name):
            seen = [value for value in distinct(export.column(name)) if value_key(value) != unanswered]
            entry = {"column": name, "question": name, "stimulus": stimulus}
            guesses.append(Guess(entry, "", [seen], likely=bool(seen)))
    return guesses
