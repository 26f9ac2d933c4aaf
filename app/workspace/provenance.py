"""Whether a study's distances and scores still describe its audio.

Each row carries an `audio_hash` of what it was computed from, so the answer depends on content alone and
travels with the table.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...analysis.acoustics.cache import digest
from ...stimuli.listing import a_few
from ...stimuli.manifest import ORIGINAL
from ..exchange.tables import read_table, write_table
from .study import Study

HASH = "audio_hash"
Hashes = dict[tuple[str, ...], str]


def _hash(*parts: object) -> str:
    # The letter stops a spreadsheet from reading it as a number.
    return f"h{digest(*parts)}"


def _of_speakers(study: Study) -> Hashes:
    test = study.recordings[study.recordings["role"] == "test"]
    audio: dict[tuple[str, str], set[str]] = {}
    for speaker, system, sha256 in test[["speaker", "system", "sha256"]].to_numpy():
        audio.setdefault((speaker, system), set()).add(sha256)
    sets = dict(zip(test["speaker"], test["speaker_set"], strict=True))
    return {
        (speaker, system): _hash(sets[speaker], sorted(audio.get((speaker, ORIGINAL), ())), sorted(clones))
        for (speaker, system), clones in audio.items()
        if system != ORIGINAL
    }


def _of_pairs(study: Study) -> Hashes:
    audio = dict(zip(study.recordings["recording"], study.recordings["sha256"], strict=True))
    pairs = study.pairs[["stimulus", "original", "clone"]].to_numpy()
    return {(stimulus,): _hash(audio[original], audio[clone]) for stimulus, original, clone in pairs}


def scored_recordings(study: Study) -> pd.DataFrame:
    """The test recordings. One without `text` takes that of its speaker's other recordings of the item."""
    recordings = study.recordings
    texts = recordings["text"].mask(recordings["text"] == "")
    shared = texts.groupby([recordings["speaker"], recordings["item"]]).transform("first")
    return recordings.assign(text=texts.fillna(shared).fillna(""))[recordings["role"] == "test"]


def _of_recordings(study: Study) -> Hashes:
    """A score also depends on the text, on the paired original, and on the real speech of the accents."""
    recordings, pairs = study.recordings, _of_pairs(study)
    real = recordings[(recordings["system"] == ORIGINAL) & (recordings["accent"] != "")]
    accents = digest(sorted(real["accent"] + real["sha256"]))
    test = scored_recordings(study)[["recording", "accent", "sha256", "text", "speaker_set"]]
    return {
        (recording,): _hash(*rest, pairs.get((recording,)), accent and accent + accents)
        for recording, accent, *rest in test.to_numpy()
    }


@dataclass(frozen=True)
class ResultTable:
    path: Callable[[Study], Path]
    key: tuple[str, ...]
    hashes: Callable[[Study], Hashes]
    command: str

    def stamped(self, study: Study, table: pd.DataFrame) -> pd.DataFrame:
        hashes = self.hashes(study)
        return table.assign(**{HASH: [hashes[key] for key in self._keys(table)]})

    def outdated(self, study: Study, table: pd.DataFrame) -> list[str]:
        """The keys of the rows that have changed, are missing or should be gone."""
        now, then = self.hashes(study), dict(zip(self._keys(table), table[HASH], strict=True))
        return ["/".join(key) for key in now | then if now.get(key) != then.get(key)]

    def read(self, study: Study) -> pd.DataFrame:
        """As text. A table from elsewhere has an empty hash, and one that does not exist has no rows."""
        path, columns = self.path(study), [*self.key, "encoder", HASH]
        table = read_table(path, required=self.key, known=columns) if path.exists() else pd.DataFrame()
        return table.assign(**{name: "" for name in columns if name not in table})

    def _keys(self, table: pd.DataFrame) -> Iterator[tuple[str, ...]]:
        return table[list(self.key)].itertuples(index=False, name=None)


DISTANCES = ResultTable(lambda study: study.folder.distances, ("speaker", "system"), _of_speakers, "embed")
PAIR_DISTANCES = ResultTable(lambda study: study.folder.pair_distances, ("stimulus",), _of_pairs, "embed")
SCORES = ResultTable(lambda study: study.folder.scores, ("recording",), _of_recordings, "score")
ACCENT_SCORES = ResultTable(lambda study: study.folder.accent_scores, ("recording",), _of_recordings, "score")
RESULTS = (DISTANCES, PAIR_DISTANCES, SCORES, ACCENT_SCORES)


def stale_results(study: Study) -> dict[tuple[Path, str], str]:
    """A sentence for each table and encoder ("" for scores) that is older than the study's recordings."""
    sentences = {}
    for result in RESULTS:
        table = result.read(study)
        for encoder, rows in table[table[HASH] != ""].groupby("encoder", sort=False):
            if changed := result.outdated(study, rows):
                name = result.path(study).name + (f" ({encoder!s})" if encoder else "")
                sentences[result.path(study), str(encoder)] = (
                    f"{name} is older than the audio: "
                    f"recordings were added, removed or changed for {a_few(changed)}. "
                    f"Run `soundalike {result.command}` again{' with that encoder' if encoder else ''}."
                )
    return sentences


def install_results(study: Study, source: Path) -> None:
    """Adopt the tables in `source`, computed from the recordings that the study was just made from.

    Decoders differ in the last bit between machines, so the hashes are those of this study's own copies.
    """
    for result in RESULTS:
        if (shipped := source / result.path(study).name).exists():
            write_table(result.stamped(study, read_table(shipped, required=result.key)), result.path(study))
