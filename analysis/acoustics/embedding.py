"""From audio to unit vectors, a few batches at a time, so that memory does not grow with the study."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor

import numpy as np

from ...stimuli.audio import Samples
from ...stimuli.errors import UnavailableError
from .cache import Cache, Clip, Result
from .distances import Embeddings, unit_length
from .encoders.base import Embed, Encoder
from .tokens import Tokeniser, Whole, samples_in

BATCHES_PER_WORKER = 16
"""Read ahead: enough that workers seldom wait for each other, few enough that an interrupt loses little."""
TYPICAL_TOKEN = samples_in(3)


def embed_pieces(
    audio: Sequence[Clip], encoder: Encoder, cutter: Tokeniser | Whole, cache: Cache
) -> dict[Clip, Result]:
    """For each, the `starts` of its pieces in samples and their unit `vectors`."""

    def compute(missing: list[Clip]) -> Iterator[Result]:
        embed = encoder.load()

        from . import hardware

        batch = hardware.batch_size() * TYPICAL_TOKEN
        rounds = _rounds(missing, cutter, batch * BATCHES_PER_WORKER * hardware.worker_count())
        with hardware.workers() as pool:
            for cuts in rounds:
                vectors = _embed_all([piece for cut in cuts for piece in cut.values()], embed, batch, pool)
                if not all(np.isfinite(vector).all() for vector in vectors):
                    raise UnavailableError(
                        f"{encoder.name} gives no usable vectors. Its weights may be damaged."
                    )
                remaining = iter(vectors)
                for cut in cuts:
                    own = [next(remaining) for _ in cut]
                    yield {"starts": np.array(list(cut), np.int64), "vectors": np.array(own)}

    return cache.results(f"{encoder.model} {cutter!r}", audio, compute)


def embed_whole(audio: Sequence[Clip], encoder: Encoder, cache: Cache) -> dict[Clip, Embeddings]:
    """One unit vector, shaped (1, dimensions), for each recording."""
    pieces = embed_pieces(audio, encoder, Whole(), cache)
    return {key: unit_length(result["vectors"].mean(axis=0, keepdims=True)) for key, result in pieces.items()}


def _rounds(audio: list[Clip], cutter: Tokeniser | Whole, samples: int) -> Iterator[list[dict[int, Samples]]]:
    cuts, held = [], 0
    for recording in audio:
        waveform = recording.read()
        cuts.append(cutter.cut(waveform))
        held += max(len(waveform), sum(map(len, cuts[-1].values())))
        if held >= samples:
            yield cuts
            cuts, held = [], 0
    yield cuts


def _embed_all(pieces: list[Samples], embed: Embed, batch_samples: int, pool: Executor) -> list[Embeddings]:
    """Only pieces of one length share a batch: padding would change their vectors."""
    by_length = defaultdict(list)
    for number, piece in enumerate(pieces):
        by_length[len(piece)].append(number)
    batches = []
    for length, numbers in by_length.items():
        size = max(1, batch_samples // length)
        batches += [numbers[start : start + size] for start in range(0, len(numbers), size)]
    embedded = pool.map(lambda batch: unit_length(embed(np.stack([pieces[n] for n in batch]))), batches)
    vectors = {
        n: vector
        for batch, rows in zip(batches, embedded, strict=True)
        for n, vector in zip(batch, rows, strict=True)
    }
    return [vectors[number] for number in range(len(pieces))]
