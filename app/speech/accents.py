"""Speaking a study's prompts through accent vectors."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...stimuli.accent.conditions import Condition, parse_conditions
from ...stimuli.accent.vector import Mixer, load_vector
from ...stimuli.accent.xtts import Synthesiser
from ...stimuli.audio import wav_bytes
from ...stimuli.cloning.prompts import Prompt
from ...stimuli.errors import InputError
from ...stimuli.files import write_atomically
from ...stimuli.progress import Progress
from .script import Script


class AccentJob:
    def __init__(self, script: Script, model: Path, files: Sequence[Path], alpha: str, base: str, seed: int):
        self.script, self.seed = script, seed
        self.vectors = [load_vector(file) for file in files]
        self.accents = [vector.origin.accent for vector in self.vectors]
        conditions = parse_conditions(self.accents, alpha, base)
        self.language = self.vectors[0].origin.language
        self.model = Synthesiser(model)
        self.model_name = f"XTTS-v2 sha256:{self.model.sha256}"
        self.conditions = [each if each.mix else self._only_base(each) for each in conditions]
        problems = [*self._vector_problems(files), *self._text_problems()]
        problems += [
            f"Speaker {speaker} has under a second of audio. Add an enrolment recording."
            for speaker, segment in script.enrolments.items()
            if segment.seconds < 1
        ]
        if problems:
            raise InputError(*problems)
        self.total = sum(len(self._missing(condition)) for condition in self.conditions)

    def run(self, progress: Progress) -> dict[str, int]:
        """Each system goes into the study as soon as it is whole. Returns how many recordings each gained."""
        added = {}
        script, model, done = self.script, self.model, 0
        mixer = Mixer(model.encoder, self.vectors)
        voices = {speaker: model.voice(path) for speaker, path in script.segment_files().items()}
        for condition in self.conditions:
            settings, files = self._settings(condition), {}
            mixer.apply([condition.mix.get(accent, 0.0) for accent in self.accents])
            for prompt in self._missing(condition):
                request = _digest(self.model_name, settings, prompt, script.enrolments[prompt.speaker].sha256)
                file = script.work / "xtts" / f"{request}.wav"
                if not file.exists():
                    # One seed for all conditions of a prompt, so that only the weights differ between them.
                    seed = int(_digest(self.seed, prompt.speaker, prompt.item)[:8], 16)
                    speech = model.speak(prompt.text, self.language, voices[prompt.speaker], seed)
                    write_atomically(file, wav_bytes(speech, model.output_rate))
                files[prompt] = file
                progress(done := done + 1, self.total)
            columns = condition.columns(self.accents)
            script.add(condition.system, self.model_name, settings, files, **columns)
            added[condition.system] = len(files)
        return added

    def _only_base(self, base: Condition) -> Condition:
        """A study has the base model's speech once, under the name that it first got."""
        known = self.script.systems_made_with(self.model_name, self._settings(base))
        if not known or base.system in known:
            return base
        system, accent = next(iter(known.items()))
        if base.accent:
            raise InputError(
                f"The study already has the base model's speech, as the system {system}. Leave out --base, "
                f"or set those rows' system and accent to {base.accent} in {self.script.folder.stimuli}."
            )
        return Condition(system, accent, {})

    def _missing(self, condition: Condition) -> list[Prompt]:
        return self.script.missing(condition.system, self.model_name, self._settings(condition))

    def _settings(self, condition: Condition) -> dict[str, Any]:
        mix = {
            vector.origin.accent: {"alpha": alpha, "sha256": vector.sha256}
            for vector in self.vectors
            if (alpha := condition.mix.get(vector.origin.accent))
        }
        return {"vectors": mix, "language": self.language, "seed": self.seed, **self.model.sampling}

    def _vector_problems(self, files: Sequence[Path]) -> Iterator[str]:
        for file, vector in zip(files, self.vectors, strict=True):
            if vector.origin.base_sha256 != self.model.sha256:
                yield f"{file} was trained on another model than {self.model.folder}. Give --model that one."
            if vector.origin.language != self.language:
                yield (
                    f"{file} is for speech in {vector.origin.language}, and {files[0]} for {self.language}. "
                    "Use them in separate runs."
                )

    def _text_problems(self) -> Iterator[str]:
        longest = self.model.longest_text(self.model.check_language(self.language))
        tokens = partial(self.model.text_tokens, text_language=self.language, token_language=self.language)
        for item, text in dict.fromkeys((prompt.item, prompt.text) for prompt in self.script.prompts):
            if len(text) > longest:
                yield f"Item {item} is longer than the {longest} characters that the model can say. Split it."
            elif tokens(text) is not None:
                continue
            elif unknown := " ".join(sign for sign in dict.fromkeys(text) if tokens(sign) is None):
                yield f"Item {item} has characters that the model lacks: {unknown}. Write it without them."
            else:
                yield f"Item {item} is too long, or has a number that the model cannot read: spell it out."


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
