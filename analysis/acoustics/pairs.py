"""Each clone against the one original that it is paired with."""

import pandas as pd

from .cache import Cache, Clip
from .distances import Embeddings, mean_distance_between
from .embedding import embed_pieces, embed_whole
from .encoders.base import Encoder
from .measures import Measured
from .tokens import Tokeniser


def pair_distances(
    recordings: pd.DataFrame, pairs: pd.DataFrame, encoder: Encoder, tokeniser: Tokeniser, cache: Cache
) -> pd.DataFrame:
    """`d_oc` for each pair alone. A recording that gives no token is taken whole."""
    audio = _paired_audio(recordings, pairs)
    embedded = embed_pieces(list(audio.values()), encoder, tokeniser, cache)
    vectors = {key: result["vectors"] for key, result in embedded.items()}
    vectors |= embed_whole([key for key, own in vectors.items() if not len(own)], encoder, cache)
    return pairs[["stimulus"]].assign(encoder=encoder.name, distance=_distances(pairs, audio, vectors))


def speaker_similarity(
    recordings: pd.DataFrame, pairs: pd.DataFrame, encoder: Encoder, cache: Cache
) -> Measured:
    """The cosine between the two whole recordings' embeddings, as speech synthesis reports it."""
    audio = _paired_audio(recordings, pairs)
    distances = _distances(pairs, audio, embed_whole(list(audio.values()), encoder, cache))
    similarity = 1 - pd.Series(distances, pairs["clone"].to_numpy(), name="speaker_similarity")
    return Measured(similarity.to_frame().assign(speaker_model=encoder.model))


def _paired_audio(recordings: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, Clip]:
    paired = recordings[recordings["recording"].isin([*pairs["original"], *pairs["clone"]])]
    return dict(zip(paired["recording"], Clip.each(paired), strict=True))


def _distances(pairs: pd.DataFrame, audio: dict[str, Clip], vectors: dict[Clip, Embeddings]) -> list[float]:
    return [
        mean_distance_between(vectors[audio[original]], vectors[audio[clone]])
        for original, clone in pairs[["original", "clone"]].to_numpy()
    ]
