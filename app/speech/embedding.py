"""Writing a study's distance tables, and saying which speakers they could not measure."""

from collections.abc import Iterator

import pandas as pd

from ...analysis.acoustics.cache import Cache
from ...analysis.acoustics.encoders.base import Encoder
from ...analysis.acoustics.pairs import pair_distances
from ...analysis.acoustics.speakers import TokenSampling, speaker_distances
from ...stimuli.errors import InputError
from ...stimuli.manifest import ORIGINAL
from ...stimuli.progress import Progress
from ..exchange.tables import write_table
from ..workspace.provenance import DISTANCES, PAIR_DISTANCES
from ..workspace.study import Study

DECIMALS = 8


def require_originals_and_clones(study: Study) -> None:
    if study.pairs.empty:
        raise InputError(
            f"{study.folder.stimuli}: no speaker has both an original and a clone with the role test, "
            f"so there is no distance to measure. Real recordings have the system `{ORIGINAL}`."
        )


def embed_study(
    study: Study, encoder: Encoder, sampling: TokenSampling, progress: Progress, *, keep_others: bool
) -> pd.DataFrame:
    """Put this encoder's rows in both tables, in place of any that it had. Returns its rows by speaker."""
    earlier = {result: result.read(study) for result in (DISTANCES, PAIR_DISTANCES) if keep_others}
    cache = Cache(study.folder.cache, progress)
    by_speaker = speaker_distances(study.recordings, encoder, sampling, cache)
    if by_speaker["d_oc"].isna().all():
        raise InputError(*shortfalls(study, by_speaker, sampling), "No speaker could be measured.")
    by_pair = pair_distances(study.recordings, study.pairs, encoder, sampling.tokeniser, cache)
    for result, rows in ((DISTANCES, by_speaker), (PAIR_DISTANCES, by_pair)):
        table = result.stamped(study, rows.round(DECIMALS))
        write_table(_beside(table, earlier[result]) if keep_others else table, result.path(study))
    return by_speaker


def _beside(new: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Encoders keep the order of their first runs. A user's own rows are completed to fit in."""
    earlier = earlier.replace({"encoder": {"": "unnamed"}})
    if "speaker_set" in new and "speaker_set" not in earlier and len(earlier):
        earlier["speaker_set"] = earlier["speaker"].map(dict(new[["speaker", "speaker_set"]].to_numpy()))
    tables = dict(iter(earlier.groupby("encoder", sort=False))) | {new["encoder"].iloc[0]: new}
    return pd.concat(tables.values(), ignore_index=True)


def shortfalls(study: Study, distances: pd.DataFrame, sampling: TokenSampling) -> list[str]:
    """A sentence for each speaker who lacks a distance, then the remedy."""
    sentences = [
        f"Speaker {speaker}: {'; '.join(lacks)}."
        for speaker, rows in distances.groupby("speaker", sort=False)
        if (lacks := list(_lacks(rows)))
    ]
    if sentences:
        join = "" if sampling.join else "join each speaker's recordings with --join, "
        sentences.append(
            f"A token is {sampling.tokeniser.token_seconds:g} s of mostly speech from a recording with "
            f"the role test. Add longer recordings, {join}or lower --token-seconds."
        )
    speakers = study.recordings.loc[study.recordings["role"] == "test", "speaker"]
    if uncloned := speakers[~speakers.isin(distances["speaker"])].unique().tolist():
        sentences.append(f"These speakers have no clone, and so no row: {', '.join(uncloned)}.")
    return sentences


def _lacks(rows: pd.DataFrame) -> Iterator[str]:
    originals = rows["original_tokens"].iloc[0]
    if originals == 0:
        yield "the originals give no token, so d_oo and d_oc are empty"
    elif originals == 1:
        yield "the originals give one token, so d_oo and the divergence are empty"
    elif rows["d_oo_disjoint"].isna().all():
        yield "the originals' tokens all overlap, so d_oo_disjoint is empty"
    for system, clones in rows[["system", "clone_tokens"]].to_numpy():
        if clones == 0:
            yield f"{system} gives no token, so its d_oc and d_cc are empty"
        elif clones == 1:
            yield f"{system} gives one token, so its d_cc is empty"


def summary(distances: pd.DataFrame) -> pd.DataFrame:
    """For each speaker set and system: how much speech was used, and the mean distances."""
    counts = ["original_recordings", "original_tokens", "clone_recordings", "clone_tokens"]
    cells = distances.groupby(["speaker_set", "system"], sort=False)
    return pd.concat(
        [cells["d_oc"].count().rename("speakers"), cells[counts].sum(), cells[["d_oo", "d_oc"]].mean()],
        axis=1,
    ).reset_index()
