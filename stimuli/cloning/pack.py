"""A work pack: what someone needs to clone by hand on a system with no API, and a place for the results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..file_names import same_name_key
from ..files import safe_name, write_atomically
from .enrolment import Enrolment
from .prompts import Prompt, by_speaker

INSTRUCTIONS = """\
Work pack for {system}

There is one folder for each speaker. For each:

1. Make a voice from the folder's enrolment.wav, as it is, with the system's default settings.
2. Have that voice say the text of each file in the folder's prompts/.
3. Save each result in the folder's downloads/ under its prompt's name: the audio for
   prompts/NAME.txt is downloads/NAME.wav, or .mp3, .m4a, .flac or .ogg.
4. Delete the voice and the upload from the system.

Then repeat the soundalike clone command. It takes in whatever has been saved so far.
"""


@dataclass(frozen=True)
class Pack:
    system: str
    folder: Path

    @property
    def model(self) -> str:
        """The model that was named when the pack was written, if any."""
        file = self.folder / "model.txt"
        return file.read_text("utf-8").strip() if file.exists() else ""

    def lacks(self, prompt: Prompt) -> bool:
        return not self._text_file(prompt).exists()

    def write(self, prompts: Sequence[Prompt], enrolments: Mapping[str, Enrolment], model: str) -> None:
        """Bring the pack up to date, but leave whatever a download was made from."""
        for speaker, own in by_speaker(prompts).items():
            self._downloads(speaker).mkdir(parents=True, exist_ok=True)
            saved = self._saved(speaker)
            if not saved or not self._enrolment_file(speaker).exists():
                write_atomically(self._enrolment_file(speaker), enrolments[speaker].wav)
            for prompt in own:
                if self.lacks(prompt) or same_name_key(self._text_file(prompt).stem) not in saved:
                    write_atomically(self._text_file(prompt), prompt.text.encode())
        write_atomically(self.folder / "README.txt", INSTRUCTIONS.format(system=self.system).encode())
        if model:
            write_atomically(self.folder / "model.txt", model.encode())

    def collect(
        self, prompts: Sequence[Prompt], enrolments: Mapping[str, Enrolment]
    ) -> tuple[dict[Prompt, Path], list[str]]:
        """The downloads that answer these prompts, and what is wrong with the others."""
        found, problems = {}, []
        for speaker, own in by_speaker(prompts).items():
            saved, enrolment = self._saved(speaker), self._enrolment_file(speaker)
            if enrolment.read_bytes() != enrolments[speaker].wav:
                problems.append(
                    f"{enrolment} is no longer the study's segment. Empty {self._downloads(speaker)}."
                )
                continue
            asked = {same_name_key(path.stem) for path in enrolment.parent.glob("prompts/*.txt")}
            problems += [
                f"{files[0]} is not named after a file in prompts/. Rename it or remove it."
                for name, files in saved.items()
                if name not in asked
            ]
            for prompt in own:
                files = saved.get(same_name_key(self._text_file(prompt).stem), [])
                if len(files) > 1:
                    problems.append(f"{files[0]} and {files[1].name} are for the same prompt. Keep one.")
                elif files and self._text_file(prompt).read_bytes() != prompt.text.encode():
                    problems.append(f"{files[0]} was made from a text that has changed since. Remove it.")
                elif files:
                    found[prompt] = files[0]
        return found, problems

    def _saved(self, speaker: str) -> dict[str, list[Path]]:
        """Downloads by prompt name. Windows hides extensions, so people end up with 1.mp3.mp3."""
        saved = defaultdict(list)
        for path in sorted(self._downloads(speaker).glob("[!.]*")):
            if path.name.casefold() not in ("thumbs.db", "desktop.ini"):
                saved[same_name_key(path.name.partition(".")[0])].append(path)
        return saved

    def _downloads(self, speaker: str) -> Path:
        return self.folder / safe_name(speaker) / "downloads"

    def _enrolment_file(self, speaker: str) -> Path:
        return self._downloads(speaker).with_name("enrolment.wav")

    def _text_file(self, prompt: Prompt) -> Path:
        return self._downloads(prompt.speaker).with_name("prompts") / f"{safe_name(prompt.item)}.txt"
