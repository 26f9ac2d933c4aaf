"""A study's side of making speech: who is to say what, and the rows that the results become."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from ...stimuli import manifest
from ...stimuli.cloning import enrolment
from ...stimuli.cloning.prompts import Prompt, own_sentences, shared_sentences
from ...stimuli.errors import InputError
from ...stimuli.listing import some
from ..exchange.formats import cells
from ..exchange.tables import read_table, write_table
from ..study.folder import StudyFolder
from ..workspace.recordings import add_recordings, read_stimuli
from ..workspace.study import load_settings


class Script:
    """The prompts and the enrolment segment of each chosen speaker. Nothing is written before `fix`."""

    prompts: list[Prompt]
    enrolments: dict[str, enrolment.Enrolment]
    _recordings: pd.DataFrame

    def __init__(
        self, study: Path, prompts: Path | None, speakers: Sequence[str], stimuli: Path | None
    ) -> None:
        self.folder = StudyFolder.existing(study)
        self.work = work_folder(study)
        self.audio = load_settings(self.folder).audio
        self._read()
        self._new = read_stimuli(stimuli) if stimuli else self._recordings.head(0)
        self._recordings = pd.concat([self._recordings, self._not_yet_added()]).fillna("")
        originals = self._originals = self._choose(speakers)
        self._kept_prompts = self.work / "prompts.csv"
        self.prompts_file = prompts or (self._kept_prompts if self._kept_prompts.exists() else None)
        self._table = None
        if self.prompts_file:
            self._table = read_table(self.prompts_file, required=("item", "text"))
            self._table["item"] = cells.whole(self._table["item"])
            self.prompts = shared_sentences(originals, self._table, str(self.prompts_file))
        else:
            self.prompts = own_sentences(originals)
        self._enrol()

    @contextmanager
    def fix(self) -> Iterator[None]:
        """Hold the study for this run, and keep the prompts and the segments for systems added later."""
        with exclusively(self.work):
            if self._table is not None:
                write_table(self._table[["item", "text"]], self._kept_prompts)
            self._read()
            self._add(self._not_yet_added())
            self._keep_segments()
            self._refuse_changed_segments()
            yield

    def notes(self) -> Iterator[str]:
        """How the enrolment segments fall short of the design."""
        segments = self.enrolments.items()
        remedy = "More audio with the role enrolment would avoid that."
        if overlapping := [speaker for speaker, segment in segments if segment.overlap]:
            yield f"The enrolment of {some(overlapping, 30)} is cut from test recordings. {remedy}"
        if short := [speaker for speaker, segment in segments if segment.seconds < enrolment.ENOUGH_SECONDS]:
            yield f"The enrolment of {some(short, 30)} is under {enrolment.ENOUGH_SECONDS} s. {remedy}"

    def segment_files(self) -> dict[str, Path]:
        """Each speaker's enrolment segment, once fixed."""
        segments = self._originals[self._originals["item"] == enrolment.ITEM]
        return dict(zip(segments["speaker"], map(Path, segments["path"]), strict=True))

    def systems_made_with(self, model: str, settings: Mapping[str, Any]) -> dict[str, str]:
        """The study's systems that have this provenance, each with its accent."""
        provenance = pd.Series(_provenance(model, settings))
        made = self._recordings[self._recordings.reindex(columns=provenance.index).eq(provenance).all(axis=1)]
        return dict(zip(made["system"], made["accent"], strict=True))

    def missing(self, system: str, model: str, settings: Mapping[str, Any]) -> list[Prompt]:
        """The prompts that the study has no recording of. Refuses to mix unlike recordings in one system."""
        names = self._recordings["system"]
        if clashes := set(names[names.str.casefold() == system.casefold()]) - {system}:
            raise InputError(
                f"The study already has a system named {clashes.pop()}. Spell {system} that way."
            )
        made = self._recordings[names == system]
        for column, value in _provenance(model, settings).items():
            if others := set(made.get(column, ())) - {value, ""}:
                raise InputError(
                    f"The study's {system} recordings have the {column} {others.pop()}, not {value}. "
                    f"Repeat that run's options, or remove their rows from {self.folder.stimuli}."
                )
        said = dict(zip(zip(made["speaker"], made["item"], strict=True), made["text"], strict=True))
        for prompt in self.prompts:
            if said.get((prompt.speaker, prompt.item), "") not in ("", prompt.text):
                raise InputError(
                    f"The study's {prompt.speaker}/{system}/{prompt.item} does not say “{prompt.text}”. "
                    f"Give the new sentence another item, or remove that row from {self.folder.stimuli}."
                )
        return [prompt for prompt in self.prompts if (prompt.speaker, prompt.item) not in said]

    def add(
        self,
        system: str,
        model: str,
        settings: Mapping[str, Any],
        files: Mapping[Prompt, Path],
        **columns: str,
    ) -> None:
        """Standardise a system's recordings into the study, each with where it came from."""
        originals = self._originals
        paired = set(zip(originals["speaker"], originals["role"], strict=True))
        accents = originals[originals["accent"] != ""].groupby("speaker")["accent"].first()
        rows = [
            {
                **vars(prompt),
                "file": str(file.absolute()),
                "system": system,
                "accent": accents.get(prompt.speaker, ""),
                "reference": "" if (prompt.speaker, prompt.role) in paired else _segment_id(prompt.speaker),
                **_provenance(model, settings),
                "enrolment_sha256": self.enrolments[prompt.speaker].sha256,
                "enrolment_overlap": cells.as_text(self.enrolments[prompt.speaker].overlap),
                "created": datetime.fromtimestamp(file.stat().st_mtime, UTC).date().isoformat(),
                **columns,
            }
            for prompt, file in files.items()
        ]
        self._add(pd.DataFrame(rows))

    def _not_yet_added(self) -> pd.DataFrame:
        return self._new[~self._new["recording"].isin(self._recordings["recording"])]

    def _choose(self, speakers: Sequence[str]) -> pd.DataFrame:
        originals = self._recordings[self._recordings["system"] == manifest.ORIGINAL]
        if originals.empty:
            raise InputError(
                f"{self.folder.root} has no original recordings, so no voice to clone. "
                "Give --stimuli a table of them."
            )
        if unknown := sorted(set(speakers) - set(originals["speaker"])):
            raise InputError(
                f"The study has no original by {', '.join(unknown)}. "
                f"Its speakers are {some(list(originals['speaker'].unique()), 30)}."
            )
        return originals[originals["speaker"].isin(speakers)] if speakers else originals

    def _enrol(self) -> None:
        items = {prompt.item for prompt in self.prompts}
        self.enrolments = {
            str(speaker): enrolment.enrolment_of(own, items, self.audio.sample_rate)
            for speaker, own in self._originals.groupby("speaker", sort=False)
        }

    def _keep_segments(self) -> None:
        kept = set(self._recordings["recording"])
        rows: list[dict[str, str]] = []
        with tempfile.TemporaryDirectory(dir=self.work) as staging:
            for speaker, segment in self.enrolments.items():
                if _segment_id(speaker) not in kept:
                    file = Path(staging, f"{len(rows)}.wav").absolute()
                    file.write_bytes(segment.wav)
                    row = {"file": str(file), "speaker": speaker, "enrolment_from": ";".join(segment.sources)}
                    rows.append(
                        row | {"system": manifest.ORIGINAL, "item": enrolment.ITEM, "role": "enrolment"}
                    )
            self._add(pd.DataFrame(rows))
        # The standardised copies are the very bytes that every system gets.
        self._originals = self._choose(list(self.enrolments))
        self._enrol()

    def _refuse_changed_segments(self) -> None:
        used = self._recordings.reindex(columns=["speaker", "enrolment_sha256"], fill_value="")
        for speaker, sha256 in used.drop_duplicates().to_numpy():
            if sha256 and speaker in self.enrolments and sha256 != self.enrolments[speaker].sha256:
                raise InputError(
                    f"{self.folder.stimuli}: the clones of {speaker} were made from other audio than "
                    f"{_segment_id(speaker)}. Restore that segment, or remove those clones' rows."
                )

    def _add(self, rows: pd.DataFrame) -> None:
        if not rows.empty:
            add_recordings(
                self.folder.root, rows, sample_rate=self.audio.sample_rate, loudness=self.audio.loudness
            )
            self._read()

    def _read(self) -> None:
        exists = self.folder.stimuli.exists()
        empty = pd.DataFrame(columns=manifest.COLUMNS, dtype="str")
        self._recordings = read_stimuli(self.folder.stimuli) if exists else empty


def work_folder(study: Path) -> Path:
    return StudyFolder.existing(study).root / "cloning"


@contextmanager
def exclusively(work: Path) -> Iterator[None]:
    """Two runs at once would pay for the same clones twice."""
    work.mkdir(exist_ok=True)
    try:
        lock = FileLock(work / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is making speech for {work.parent}. Wait for it to finish.") from None
    with lock:
        yield


def _segment_id(speaker: str) -> str:
    return f"{speaker}/{manifest.ORIGINAL}/{enrolment.ITEM}"


def _provenance(model: str, settings: Mapping[str, Any]) -> dict[str, str]:
    return {"model": model, "settings": json.dumps(settings, sort_keys=True, ensure_ascii=False)}
