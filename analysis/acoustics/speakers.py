"""The embedding analysis: distances for each speaker and system."""

import zlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...stimuli.manifest import ORIGINAL
from .cache import Cache, Clip, Result
from .distances import Tokens, mean_distance_apart, mean_distance_between, mean_distance_within
from .embedding import embed_pieces
from .encoders.base import Encoder
from .reliability import split_half_reliability
from .tokens import Tokeniser, samples_in

NO_TOKENS = Tokens(np.empty((0, 0)), np.empty((0, 2), np.int64), np.empty((0, 2), np.int64))


@dataclass(frozen=True)
class TokenSampling:
    """Which tokens stand for a speaker. The defaults are the paper's."""

    tokeniser: Tokeniser = field(default_factory=Tokeniser)
    max_tokens: int = 120
    seed: int = 0
    join: bool = False

    def __str__(self) -> str:
        joined = "; recordings joined" if self.join else ""
        return (
            f"{self.tokeniser}; at most {self.max_tokens} per speaker and system (seed {self.seed}){joined}"
        )


def speaker_distances(
    recordings: pd.DataFrame, encoder: Encoder, sampling: TokenSampling, cache: Cache
) -> pd.DataFrame:
    """A row for each speaker and cloning system. A distance that has no pair of tokens is NaN."""
    test = recordings[recordings["role"] == "test"]
    tokens = _tokens_by_speaker_and_system(test, encoder, sampling, cache)
    originals = {speaker: own for (speaker, system), own in tokens.items() if system == ORIGINAL}
    clones = {key: own for key, own in tokens.items() if key[1] != ORIGINAL}
    cells = test.loc[test["system"] != ORIGINAL, ["speaker", "speaker_set", "system"]].drop_duplicates()
    rows = [
        {
            "speaker": speaker,
            "speaker_set": speaker_set,
            "system": system,
            "encoder": encoder.name,
            **_distances(originals.get(speaker, NO_TOKENS), clones[speaker, system]),
        }
        for speaker, speaker_set, system in cells.to_numpy()
    ]
    reliability = split_half_reliability(originals, clones, sampling.seed)
    return pd.DataFrame(rows).assign(reliability=reliability, model=encoder.model, settings=str(sampling))


def _distances(original: Tokens, clone: Tokens) -> dict[str, object]:
    d_oo, d_oc = (
        mean_distance_within(original.vectors),
        mean_distance_between(original.vectors, clone.vectors),
    )
    baseline, spans = original.independent_spans
    return {
        "d_oo": d_oo,
        "d_oo_disjoint": mean_distance_apart(original.vectors, spans),
        "d_cc": mean_distance_within(clone.vectors),
        "d_oc": d_oc,
        "divergence": d_oc - d_oo,
        "baseline": baseline,
        "original_tokens": len(original),
        "clone_tokens": len(clone),
        "original_recordings": original.recording_count,
        "clone_recordings": clone.recording_count,
    }


def _tokens_by_speaker_and_system(
    recordings: pd.DataFrame, encoder: Encoder, sampling: TokenSampling, cache: Cache
) -> dict[tuple[str, str], Tokens]:
    # Neither the order of the table's rows nor a file listed twice may change a result.
    distinct = recordings.sort_values("recording").drop_duplicates(["speaker", "system", "sha256"])
    groups = {
        (str(speaker), str(system)): own for (speaker, system), own in distinct.groupby(["speaker", "system"])
    }
    audio = {key: [Clip.joined(own)] if sampling.join else Clip.each(own) for key, own in groups.items()}
    embedded = embed_pieces(
        [each for own in audio.values() for each in own], encoder, sampling.tokeniser, cache
    )
    tokens = {}
    for key, own in groups.items():
        chance = np.random.default_rng([sampling.seed, *(zlib.crc32(name.encode()) for name in key)])
        laid_out = _end_to_end([embedded[each] for each in audio[key]], own["seconds"], sampling.tokeniser)
        tokens[key] = laid_out.at_most(sampling.max_tokens, chance)
    return tokens


def _end_to_end(embedded: list[Result], seconds: pd.Series, tokeniser: Tokeniser) -> Tokens:
    """`embedded` has an entry for each recording, or one for all of them joined."""
    vectors = [result["vectors"] for result in embedded if len(result["vectors"])]
    if not vectors:
        return NO_TOKENS
    offsets = np.cumsum([0, *map(samples_in, seconds)])
    starts = np.concatenate(
        [offset + result["starts"] for offset, result in zip(offsets, embedded, strict=False)]
    )
    samples = np.column_stack([starts, starts + samples_in(tokeniser.token_seconds) - 1])
    # Resampling can leave a recording a sample longer than its duration says.
    numbers = np.searchsorted(offsets[1:-1], samples - [0, 1], side="right")
    return Tokens(np.concatenate(vectors), samples, numbers)
