"""One system's part of `clone`: what it would send, and getting its clones into the study."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from ...stimuli import manifest
from ...stimuli.audio import is_silent, read_audio
from ...stimuli.cloning.batch import Batch
from ...stimuli.cloning.elevenlabs import ElevenLabs
from ...stimuli.cloning.minimax import MiniMax
from ...stimuli.cloning.pack import Pack
from ...stimuli.cloning.prompts import Prompt
from ...stimuli.cloning.vendor import Vendor, VendorError
from ...stimuli.errors import InputError
from ...stimuli.files import safe_name
from ...stimuli.progress import Progress
from .script import Script, exclusively

VENDORS: dict[str, type[Vendor]] = {"elevenlabs": ElevenLabs, "minimax": MiniMax}


class CloneJob(ABC):
    def __init__(self, script: Script, system: str, model: str, settings: Mapping[str, Any]) -> None:
        self.script, self.system, self.model, self.settings = script, system, model, settings
        self.missing = script.missing(system, model, settings)

    @property
    @abstractmethod
    def outgoing(self) -> list[Prompt]:
        """The prompts that this run would hand over, with their speakers' enrolment audio."""

    @property
    @abstractmethod
    def destination(self) -> str: ...

    @abstractmethod
    def _obtain(self, progress: Progress) -> tuple[dict[Prompt, Path], list[str]]: ...

    def check_access(self) -> None:
        """Fail now, rather than after another system has been paid."""
        return

    def notes(self) -> Iterator[str]:
        """What is left for the user to do."""
        yield from ()

    def run(self, progress: Progress) -> tuple[int, list[str]]:
        """Returns how many clones were added, and what went wrong."""
        self.missing = self.script.missing(self.system, self.model, self.settings)
        files, problems = self._obtain(progress)
        seen = {segment.sha256: "the enrolment audio" for segment in self.script.enrolments.values()}
        usable = {}
        for prompt, file in files.items():
            try:
                if is_silent(*read_audio(file)):
                    raise InputError(f"{file} is silent.")
                same = seen.setdefault(hashlib.sha256(file.read_bytes()).hexdigest(), str(file))
                if same != str(file):
                    raise InputError(f"{file} is a copy of {same}.")
                usable[prompt] = file
            except InputError as error:
                problems.append(
                    f"Speaker {prompt.speaker}, item {prompt.item}: {error} Remove it to have it made again."
                )
        self.script.add(self.system, self.model, self.settings, usable)
        self.missing = [prompt for prompt in self.missing if prompt not in usable]
        return len(usable), problems


class VendorJob(CloneJob):
    def __init__(self, script: Script, system: str, model: str) -> None:
        vendor = VENDORS[system](model, script.audio.sample_rate)
        super().__init__(script, system, vendor.model, vendor.settings)
        self.batch = Batch(vendor, script.work / system)
        speakers = {prompt.speaker for prompt in self.outgoing}
        problems = [
            f"Speaker {speaker} has {segment.seconds:.1f} s of audio, and {vendor.title} needs "
            f"{vendor.shortest_enrolment:g} s. Add an enrolment recording, or choose others with --speaker."
            for speaker, segment in script.enrolments.items()
            if speaker in speakers and segment.seconds < vendor.shortest_enrolment
        ]
        problems += [
            f"Item {item} is longer than the {vendor.longest_text:,} characters that {vendor.title} takes."
            for item in {prompt.item for prompt in self.outgoing if len(prompt.text) > vendor.longest_text}
        ]
        if problems:
            raise InputError(*problems)

    @property
    def outgoing(self) -> list[Prompt]:
        return [prompt for prompt in self.missing if not self._download(prompt).exists()]

    @property
    def destination(self) -> str:
        return f"{self.batch.vendor.host} (model {self.model})"

    def check_access(self) -> None:
        if self.outgoing or self.batch.voices:
            self.batch.vendor.read_key()

    def notes(self) -> Iterator[str]:
        if speakers := [voice.speaker for voice in self.batch.voices]:
            yield (
                f"{self.batch.vendor.title} may still hold the voice of {', '.join(speakers)}. Repeat the "
                "command to finish without paying for it again, or use --clean-up to delete it now."
            )

    def _obtain(self, progress: Progress) -> tuple[dict[Prompt, Path], list[str]]:
        self.batch = Batch(self.batch.vendor, self.batch.folder)
        outgoing, done = self.outgoing, count(1)
        with closing(self.batch.vendor):
            problems = self.batch.fetch(
                outgoing, self.script.enrolments, lambda: progress(next(done), len(outgoing))
            )
        downloads = {prompt: self._download(prompt) for prompt in self.missing}
        return {prompt: file for prompt, file in downloads.items() if file.exists()}, problems

    def _download(self, prompt: Prompt) -> Path:
        return self.batch.download_of(prompt, self.script.enrolments[prompt.speaker])


class PackJob(CloneJob):
    def __init__(self, script: Script, system: str, model: str) -> None:
        self.pack = Pack(system, script.work / safe_name(system))
        super().__init__(script, system, model or self.pack.model, {"made": "by hand, from a work pack"})

    @property
    def outgoing(self) -> list[Prompt]:
        return [prompt for prompt in self.missing if self.pack.lacks(prompt)]

    @property
    def destination(self) -> str:
        return f"a work pack in {self.pack.folder}, for you to upload by hand"

    def notes(self) -> Iterator[str]:
        if self.missing and self.pack.folder.exists():
            yield f"{self.system} awaits {len(self.missing)} downloads. See README.txt in {self.pack.folder}."

    def _obtain(self, progress: Progress) -> tuple[dict[Prompt, Path], list[str]]:
        self.pack.write(self.missing, self.script.enrolments, self.model)
        return self.pack.collect(self.missing, self.script.enrolments)


def jobs_for(script: Script, systems: Sequence[str]) -> list[CloneJob]:
    """Each of `systems` is NAME or NAME:MODEL. A name without an API gets a work pack."""
    jobs: dict[str, CloneJob] = {}
    packs = {file.parent.name.casefold(): file.parent.name for file in script.work.glob("*/README.txt")}
    for typed in systems:
        name, _, model = (part.strip() for part in typed.partition(":"))
        key = name.casefold()
        if key in ("", manifest.ORIGINAL, *jobs):
            raise InputError(f"--system {typed}: name each cloning system once, as in --system elevenlabs.")
        name = packs.get(key, name)
        jobs[key] = VendorJob(script, key, model) if key in VENDORS else PackJob(script, name, model)
    return list(jobs.values())


def clean_up(work: Path) -> Iterator[str]:
    """Delete every voice that an unfinished run left with a vendor, and name each."""
    problems: list[str] = []
    with exclusively(work):
        for system, kind in VENDORS.items():
            batch = Batch(kind("", 0), work / system)
            with closing(batch.vendor):
                for voice in list(batch.voices):
                    try:
                        batch.delete(voice)
                        yield f"Deleted the voice of {voice.speaker} from {kind.title}."
                    except (InputError, VendorError) as error:
                        problems.append(f"{error} {voice.name}, the voice of {voice.speaker}, may remain.")
    if problems:
        raise InputError(*problems)
