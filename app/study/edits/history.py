"""A study's design versions as they are reported: corrections carried back, and what is new kept apart.

Stored designs and answers never change. Each version is worked out from the one after it, newest first.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from ..design import Design
from ..questions.base import Question
from ..recording import Recording, Stimulus
from ..settings import Block
from .changes import LABEL_FIELDS, Change, labels_of, questions_of, successors
from .versions import Catalogue, asked_alike, shared_languages

Edits = Mapping[int, Sequence[Change]]
"""For each version, how it differs from the one before. Versions that release 0.1.0 stored have no entry."""


@dataclass
class ReportedVersion:
    """What a version's questions and recordings, by their stored names, are reported as."""

    stored: Design
    questions: dict[str, Question]
    recordings: dict[str, Recording]
    replaced_after: dict[str, int] = field(default_factory=dict)
    """For a recording whose id now means another: the last version that had it."""
    next_audio: dict[str, str] = field(default_factory=dict)
    """For each id of this or any later version: the hash of its audio in the earliest of them."""

    def changed_stimuli(self) -> dict[tuple[str, str], Stimulus]:
        """By block and stored id."""
        stored = self.stored
        changed = {id for id, recording in self.recordings.items() if recording != stored.recordings[id]}
        return {
            (name, id): self._stimulus(stored.blocks[name], stimulus)
            for name, stimuli in (stored.by_id.items() if changed else ())
            for id, stimulus in stimuli.items()
            if changed.intersection(stimulus.recordings)
        }

    def _stimulus(self, block: Block, stimulus: Stimulus) -> Stimulus:
        """Of the same recordings in the same order, which is what was heard, whatever their labels now."""
        recordings = [self.recordings[id] for id in stimulus.recordings]
        ids, last = tuple(recording.id for recording in recordings), recordings[-1]
        systems = {
            self.stored.recordings[id].system: self.recordings[id].system for id in stimulus.recordings
        }
        block = block.model_copy(update={"only": {}, "baseline": systems.get(block.baseline or "")})
        anew = block.presentation.stimuli(block, recordings, last.role)
        reported = next((each for each in anew if set(each.recordings) == set(ids)), None)
        if reported is None:  # With their present labels they would not be put together.
            was = self.stored.recordings[stimulus.recordings[-1]]
            inherited = (
                name for name in ("id", *LABEL_FIELDS, "sentence") if vars(stimulus)[name] == vars(was)[name]
            )
            reported = replace(stimulus, **{name: vars(last)[name] for name in inherited})
        elif reported.recordings != ids:  # Its ratings face the other way, so it is not quite the same.
            reported = replace(reported, id=stimulus.id)
        replaced = [self.replaced_after[id] for id in stimulus.recordings if id in self.replaced_after]
        if replaced and reported.id in self.stored.by_id[block.name]:
            reported = replace(reported, id=f"{reported.id}_v{min(replaced)}")
        return replace(reported, recordings=ids)

    def design(self) -> Design:
        stored, changed = self.stored, self.changed_stimuli()
        if self.recordings == stored.recordings and self.questions == questions_of(stored.settings):
            return stored

        def reported(by_block: dict[str, tuple[Stimulus, ...]]) -> dict[str, tuple[Stimulus, ...]]:
            return {
                block: tuple(changed.get((block, stimulus.id), stimulus) for stimulus in stimuli)
                for block, stimuli in by_block.items()
            }

        return Design.model_construct(
            settings=_with_questions(stored.settings, self.questions),
            recordings={recording.id: recording for recording in self.recordings.values()},
            stimuli=reported(stored.stimuli),
            practice=reported(stored.practice),
        )


def _with_questions(value: Any, questions: Mapping[str, Question]) -> Any:
    if isinstance(value, Question):
        return questions.get(value.name, value)
    if isinstance(value, BaseModel):
        return value.model_construct(**{name: _with_questions(part, questions) for name, part in value})
    if isinstance(value, tuple):
        return tuple(_with_questions(part, questions) for part in value)
    return value


def _audio(design: Design) -> dict[str, str]:
    return {id: recording.sha256 for id, recording in design.recordings.items()}


def _corrected(changes: Sequence[Change], kind: str) -> set[str]:
    return {change.subject for change in changes if change.kind == kind and change.correction}


def _questions(design: Design, later: ReportedVersion, changes: Sequence[Change]) -> dict[str, Question]:
    languages = shared_languages(design.settings.languages, later.stored.settings.languages)
    successor, corrected = questions_of(later.stored.settings), _corrected(changes, "question")
    questions = questions_of(design.settings)
    for name in questions.keys() & successor.keys():
        unchanged = asked_alike(questions[name], successor[name], languages)
        if name in corrected or (unchanged and later.questions[name] != successor[name]):
            questions[name] = later.questions[name]
    return questions


def _relabelled(recording: Recording, labels: Mapping[str, str], sentence: str) -> Recording:
    columns = {name: value for name, value in labels.items() if name not in ("recording", *LABEL_FIELDS)}
    own: dict[str, Any] = {name: labels[name] for name in LABEL_FIELDS}
    return replace(
        recording, id=labels["recording"], sentence=sentence, columns=recording.columns | columns, **own
    )


def _carried_back(
    before: Mapping[str, str],
    after: Mapping[str, str],
    reported: Mapping[str, str],
    corrected: Collection[str],
) -> dict[str, str]:
    """The labels `before`, each replaced by its successor's `reported` one unless it was changed as new."""
    new = {name for name in before.keys() & after.keys() if before[name] != after[name]} - {*corrected}
    return {**before, **{name: value for name, value in reported.items() if name not in new}}


def _before(
    design: Design, version: int, later: ReportedVersion, changes: Sequence[Change] | None
) -> ReportedVersion:
    own = ReportedVersion(design, _questions(design, later, changes or ()), dict(design.recordings))
    corrected, audio_corrected = _corrected(changes or (), "label"), _corrected(changes or (), "audio")
    followed = successors(design, later.stored)
    for id, successor in followed.items():
        recording, reported = design.recordings[id], later.recordings[successor.id]
        if recording == successor == reported:
            continue
        labels = _carried_back(labels_of(recording), labels_of(successor), labels_of(reported), corrected)
        as_reported = all(labels[name] == labels_of(reported)[name] for name in ("recording", *LABEL_FIELDS))
        same_audio = recording.sha256 == successor.sha256 or audio_corrected
        same_words = all(labels.get(name) == labels_of(reported).get(name) for name in ("item", "text"))
        if changes is not None and not (as_reported and same_audio):
            labels["recording"], own.replaced_after[id] = f"{id}_v{version}", version
            if labels["speaker"] == reported.speaker and labels["speaker_set"] != reported.speaker_set:
                labels["speaker"] += f"_v{version}"  # A speaker belongs to one set.
        elif successor.id in later.replaced_after:
            own.replaced_after[id] = later.replaced_after[successor.id]
        own.recordings[id] = _relabelled(recording, labels, (reported if same_words else recording).sentence)
    _follow_their_speakers(own, followed.keys())
    for id in design.recordings.keys() - followed.keys():
        id_is_reused = later.next_audio.get(id) not in (None, design.recordings[id].sha256)
        if id_is_reused and changes is not None:
            own.recordings[id] = replace(own.recordings[id], id=f"{id}_v{version}")
            own.replaced_after[id] = version
    own.next_audio = later.next_audio | _audio(design)
    return own


def _follow_their_speakers(own: ReportedVersion, followed: Collection[str]) -> None:
    """A recording that has since been removed takes the corrections that all others like it got."""
    stored = own.stored.recordings
    for column, like in (("speaker", "speaker"), ("speaker_set", "speaker"), ("system", "system")):
        became: dict[str, set[str]] = {}
        for id in followed:
            became.setdefault(getattr(stored[id], like), set()).add(getattr(own.recordings[id], column))
        for id in stored.keys() - followed:
            if len(values := became.get(getattr(stored[id], like), set())) == 1:
                corrected: dict[str, Any] = {column: min(values)}
                own.recordings[id] = replace(own.recordings[id], **corrected)


class History:
    def __init__(self, designs: Mapping[int, Design], edits: Edits) -> None:
        self.versions: dict[int, ReportedVersion] = {}
        later = None
        for version, design in sorted(designs.items(), reverse=True):
            if later is None:
                later = ReportedVersion(
                    design, questions_of(design.settings), design.recordings, {}, _audio(design)
                )
            else:
                later = _before(design, version, later, edits.get(version + 1))
            self.versions[version] = later
        self.designs = {version: self.versions[version].design() for version in designs}
        self.catalogue = Catalogue(self.designs, strict_from=min(edits, default=None))
