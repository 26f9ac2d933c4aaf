"""XTTS-v2, loaded from a folder in the layout of its published checkpoint."""

import hashlib
import pickle
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import indic_numtowords
import numpy as np
import torch
from numpy.typing import NDArray
from TTS.config.shared_configs import BaseDatasetConfig
from TTS.tts.configs.xtts_config import XttsArgs, XttsAudioConfig, XttsConfig
from TTS.tts.layers.tortoise.arch_utils import TorchMelSpectrogram
from TTS.tts.layers.xtts.dvae import DiscreteVAE
from TTS.tts.models.xtts import Xtts

from ..audio import read_audio
from ..errors import InputError, UnavailableError

SAMPLE_RATE = 22_050
SAMPLING = ("temperature", "length_penalty", "repetition_penalty", "top_k", "top_p")
PICKLED_SETTINGS: list[Any] = [
    XttsConfig,
    BaseDatasetConfig,
    (XttsArgs, "TTS.tts.models.xtts.XttsArgs"),
    (XttsAudioConfig, "TTS.tts.models.xtts.XttsAudioConfig"),
]
"""The classes in the published model.pth, two of them under the names that they had then."""

Voice = tuple[torch.Tensor, torch.Tensor]
"""The encoder's conditioning latents and the vocoder's speaker embedding."""
UNSPELLABLE = (NotImplementedError, OverflowError, LookupError, ValueError, AssertionError)
"""How num2words refuses a number that is too large, or a form such as an ordinal that a language lacks."""


def _with_number_words(text: str, language: str) -> str:
    """XTTS spells out numbers with num2words, which has no Hindi."""
    if language != "hi":
        return text
    text = re.sub(r"(?<=\d),(?=\d)", "", text)
    text = re.sub(r"(?<=\d)\.(\d+)", lambda decimals: f" दशमलव {' '.join(decimals[1])}", text)
    return re.sub(r"\d+", lambda digits: indic_numtowords.num2words(str(int(digits[0])), lang="hi"), text)


class _ReadOnlyXtts(Xtts):  # type: ignore[misc]
    def _load_checkpoint(self, model_path: Path) -> Any:
        # The library's own method converts the published file by overwriting it.
        with torch.serialization.safe_globals(PICKLED_SETTINGS):
            return torch.load(model_path, map_location="cpu", weights_only=True, mmap=True)["model"]


class Synthesiser:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        with self._reading("config.json", "vocab.json", "model.pth"):
            config = XttsConfig()
            config.load_json(str(folder / "config.json"))
            # Unset, the encoder is built once, when the vocabulary has been read, and not twice.
            config.model_args.gpt_number_text_tokens = None
            self.xtts = _ReadOnlyXtts(config)
            self.xtts.load_checkpoint(config, checkpoint_dir=folder)
        self.sha256 = self._fingerprint()
        self.xtts.requires_grad_(False).to(self.device)
        self.sampling = {name: config[name] for name in SAMPLING}
        self.output_rate: int = config.model_args.output_sample_rate

    @property
    def encoder(self) -> Any:
        """The GPT-2 blocks, which predict acoustic codes: the part that an accent vector changes."""
        return self.xtts.gpt.gpt

    def check_language(self, language: str) -> str:
        """The code by which the model knows a language: `en` for `en-GB`, `zh-cn` for `zh`."""
        known: dict[str, str] = {code.split("-")[0]: code for code in self.xtts.config.languages}
        short = language.lower().replace("_", "-").split("-")[0]
        if short not in known:
            raise InputError(f"The model has no language {language}. It has {', '.join(known)}.")
        try:
            self.xtts.tokenizer.preprocess_text("a", short)
        except ImportError:
            raise UnavailableError(f'This language needs: pip install "coqui-tts[{short}]"') from None
        return known[short]

    def text_tokens(self, text: str, text_language: str, token_language: str) -> list[int] | None:
        """The text, spelt out by its own language's rules, under another language's token.

        None if it holds a character that the model lacks or a number that cannot be spelt out, or is more
        than the model takes.
        """
        vocabulary = self.xtts.tokenizer.tokenizer
        language = text_language.split("-")[0]
        try:
            spelt = self.xtts.tokenizer.preprocess_text(_with_number_words(text.strip(), language), language)
        except UNSPELLABLE:
            return None
        tokens: list[int] = vocabulary.encode(f"[{token_language}]{spelt}".replace(" ", "[SPACE]")).ids
        fits = len(tokens) < self.xtts.args.gpt_max_text_tokens
        return tokens if fits and vocabulary.token_to_id("[UNK]") not in tokens else None

    def longest_text(self, language: str) -> int:
        """Characters beyond which the speech is cut short."""
        return int(self.xtts.tokenizer.char_limits[language.split("-")[0]])

    def waveform(self, path: Path) -> torch.Tensor:
        """(1, samples) at the model's rate."""
        return torch.from_numpy(read_audio(path, SAMPLE_RATE)[0])[None]

    def acoustic_codes(self, waveform: torch.Tensor) -> torch.Tensor:
        """One code for every 1,024 samples."""
        spectrogram, quantiser = self._audio_tokeniser
        codes: torch.Tensor = quantiser.get_codebook_indices(spectrogram(waveform.to(self.device)))
        return codes[0]

    def voice(self, path: Path) -> Voice:
        waveform, config = self.waveform(path), self.xtts.config
        return (
            self.xtts.get_gpt_cond_latents(
                waveform, SAMPLE_RATE, length=config.gpt_cond_len, chunk_length=config.gpt_cond_chunk_len
            ),
            self.xtts.get_speaker_embedding(waveform[:, : config.max_ref_len * SAMPLE_RATE], SAMPLE_RATE),
        )

    def speak(self, text: str, language: str, voice: Voice, seed: int) -> NDArray[np.float32]:
        torch.manual_seed(seed)
        text = _with_number_words(text, language)
        return np.asarray(self.xtts.inference(text, language, *voice, **self.sampling)["wav"], np.float32)

    @cached_property
    def _audio_tokeniser(self) -> tuple[Any, Any]:
        with self._reading("dvae.pth", "mel_stats.pth"):
            weights = torch.load(self.folder / "dvae.pth", map_location="cpu", weights_only=True)
            # The file comes with no settings: these are its shapes and the library's training recipe.
            quantiser = DiscreteVAE(
                channels=80,
                positional_dims=1,
                num_tokens=self.xtts.args.gpt_num_audio_tokens - 2,
                codebook_dim=len(weights["codebook.embed"]),
                hidden_dim=len(weights["encoder.0.0.weight"]),
                num_resnet_blocks=3,
                kernel_size=3,
                num_layers=2,
                use_transposed_convs=False,
            )
            del quantiser.decoder, quantiser.discrete_loss
            quantiser.load_state_dict({name: weights[name] for name in quantiser.state_dict()})
            spectrogram = TorchMelSpectrogram(mel_norm_file=str(self.folder / "mel_stats.pth"))
        return spectrogram, quantiser.eval().to(self.device)

    def _fingerprint(self) -> str:
        """A hash of the weights and the vocabulary, since other programs rewrite the files that hold them."""
        digest = hashlib.sha256(repr(sorted(self.xtts.tokenizer.tokenizer.get_vocab().items())).encode())
        for name, weight in sorted(self.xtts.gpt.named_parameters(), key=lambda pair: pair[0]):
            digest.update(name.encode())
            digest.update(weight.detach().contiguous().numpy())
        return digest.hexdigest()

    @contextmanager
    def _reading(self, *names: str) -> Iterator[None]:
        remedy = "Download the model with: hf download coqui/XTTS-v2 --local-dir FOLDER"
        if missing := [name for name in names if not (self.folder / name).is_file()]:
            raise InputError(f"{self.folder} lacks {', '.join(missing)}. {remedy}")
        try:
            yield
        except (KeyError, ValueError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise InputError(
                f"{self.folder}: {' or '.join(names)} is damaged or is not XTTS-v2's ({cause}). {remedy}"
            ) from error
