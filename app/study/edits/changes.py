"""What differs between two designs of a study, in words for its experimenter."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from ..design import Design
from ..questions.base import Question
from ..recording import Recording
from ..settings import Settings
from .versions import asked_alike, could_be_a_typo, shared_languages, wordings

LABEL_FIELDS = ("speaker", "speaker_set", "system", "item")
_EXAMPLES = 3
_EFFECTS = {
    "exclusions": "The exclusion rules change. They apply to everyone, so who is retained may change.",
    "recruitment": "Recruitment changes, for everyone.",
    "wording": "The consent or closing text changes. Each listener's own consent text is kept.",
    "screening": "The screening changes, for new listeners.",
    "blocks": "The blocks change, for new listeners.",
    "questionnaires": "The questionnaires change, for new listeners.",
}


class Change(BaseModel):
    """An edit that bears on earlier answers. Only the experimenter knows a typo from something new."""

    kind: Literal["question", "label", "audio"]
    subject: str = ""
    """The question's name, or the column of the stimulus table."""
    summary: str
    correctable: bool = True
    correction: bool | None = None
    """Whether it applies to earlier answers too. Until somebody says so, they are kept apart."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}"


def questions_of(settings: Settings) -> dict[str, Question]:
    return {question.name: question for question in (*settings.trial_questions, *settings.listener_questions)}


def labels_of(recording: Recording) -> dict[str, str]:
    """The cells of its row that describe it. `reference` and `role` say how it is used instead."""
    columns = {name: value for name, value in recording.columns.items() if name != "reference"}
    return {"recording": recording.id, **{name: getattr(recording, name) for name in LABEL_FIELDS}, **columns}


def successors(old: Design, new: Design) -> dict[str, Recording]:
    """What each old recording has become: the one with its id, or else a new id with the same audio."""
    arrived = {each.sha256: each for each in new.recordings.values() if each.id not in old.recordings}
    found = {}
    for id, recording in old.recordings.items():
        if successor := new.recordings.get(id) or arrived.pop(recording.sha256, None):
            found[id] = successor
    return found


def _count(recordings: int) -> str:
    return "1 recording" if recordings == 1 else f"{recordings:,} recordings"


def _examples(differences: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(differences))
    shown = "; ".join(distinct[:_EXAMPLES])
    return shown if len(distinct) <= _EXAMPLES else f"{shown}; and {len(distinct) - _EXAMPLES:,} more"


def _becomes(old: str, new: str) -> str:
    return f"“{old}” becomes “{new}”"


def _question_changes(old: Settings, new: Settings) -> Iterator[Change]:
    languages, earlier = shared_languages(old.languages, new.languages), questions_of(old)
    for name, question in questions_of(new).items():
        before = earlier.get(name)
        if before is None or asked_alike(before, question, languages):
            continue
        correctable = could_be_a_typo(before, question, languages[0], of_trials=before in old.trial_questions)
        was, now = wordings(before, languages), wordings(question, languages)
        if was == now:
            detail = "its settings change"
        elif len(was) == len(now):
            detail = _examples([_becomes(*pair) for pair in zip(was, now, strict=True) if len(set(pair)) > 1])
        else:
            detail = "its options change"
        summary = f"The question {name}: {detail}."
        yield Change(kind="question", subject=name, summary=summary, correctable=correctable)


def _recording_changes(old: Design, new: Design) -> Iterator[Change]:
    """Filling an empty cell, or emptying one, contradicts no earlier answer."""
    relabelled, replaced = defaultdict(list), []
    for id, successor in successors(old, new).items():
        before, after = labels_of(old.recordings[id]), labels_of(successor)
        for column in before.keys() & after.keys():
            if before[column] != after[column]:
                relabelled[column].append(_becomes(before[column], after[column]))
        if old.recordings[id].sha256 != successor.sha256:
            replaced.append(successor.id)
    for column, differences in sorted(relabelled.items()):
        summary = f"The column {column}, for {_count(len(differences))}: {_examples(differences)}."
        yield Change(kind="label", subject=column, summary=summary)
    if replaced:
        yield Change(kind="audio", summary=f"The audio of {_count(len(replaced))}: {_examples(replaced)}.")


def changes_between(old: Design, new: Design) -> list[Change]:
    return [*_question_changes(old.settings, new.settings), *_recording_changes(old, new)]


def other_differences(old: Design, new: Design) -> list[str]:
    """Those that leave nothing to decide."""
    kept = len(successors(old, new))
    notes = []
    if added := len(new.recordings) - kept:
        notes.append(f"New listeners get {_count(added)} more.")
    if removed := len(old.recordings) - kept:
        notes.append(f"New listeners get {_count(removed)} fewer. Answers already given about them stay.")
    before, after = old.offered_settings, new.offered_settings
    for name in Settings.model_fields:
        if getattr(before, name) != getattr(after, name):
            notes.append(_EFFECTS.get(name, f"The setting {name} changes."))
    if new.rewords_pages_of(old):
        notes.append("The study's own translations change, for new listeners.")
    return notes
