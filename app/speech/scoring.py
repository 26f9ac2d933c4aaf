"""Writing a study's table of objective scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ...analysis.acoustics.cache import Cache
from ...analysis.acoustics.dnsmos import quality
from ...analysis.acoustics.encoders import find_encoder
from ...analysis.acoustics.measures import Measured
from ...analysis.acoustics.pairs import speaker_similarity
from ...analysis.acoustics.utmos import naturalness
from ...analysis.acoustics.whisper import error_rates
from ...analysis.clones.wrong_texts import without_wrong_texts
from ...stimuli.errors import InputError
from ...stimuli.progress import Progress
from ..exchange import acoustic_tables
from ..exchange.tables import write_table
from ..workspace.provenance import HASH, SCORES, scored_recordings
from ..workspace.study import Study
from .accent_scoring import score_accents

DECIMALS = 6
MODELS = ("wer_model", "speaker_model", "dnsmos_model", "utmos_model", "accent_model")
MEASURED = ("heard", *acoustic_tables.SCORES, *MODELS)


@dataclass(frozen=True)
class Models:
    whisper: str
    language: str | None
    encoder: str
    utmos: str
    accent: Sequence[str]
    """Classifiers of accent or language."""
    accent_labels: Mapping[str, str]
    """From an `accent` of the stimulus table, case-folded, to the classifier's label."""


class Scorer:
    """Saves after each measure, beside earlier scores for as long as those describe the same audio."""

    def __init__(self, study: Study, models: Models) -> None:
        self.study, self.models = study, models
        self.test = scored_recordings(study)
        if self.test.empty:
            raise InputError(
                f"{study.folder.stimuli}: no recording has the role test, so none can be scored."
            )
        earlier = SCORES.read(study)
        self.scores = pd.DataFrame(index=self.test["recording"])
        self.own = [name for name in earlier.columns if name not in (*self.test, *MEASURED, HASH, "encoder")]
        """Metrics that the user added to the table."""
        self.dropped = [name for name in acoustic_tables.SCORES if name in earlier]
        if (earlier[HASH] == "").any():
            raise InputError(
                f"{study.folder.scores} has rows that `score` did not write. Move it elsewhere first."
            )
        if not SCORES.outdated(study, earlier):
            self.scores, self.dropped = earlier.set_index("recording").filter([*MEASURED, *self.own]), []
        elif self.own:
            raise InputError(
                f"The recordings have changed, and {study.folder.scores} has columns of your own that cannot "
                f"be computed again: {', '.join(self.own)}. Move it elsewhere first."
            )

    def lacks(self, measure: str) -> str | None:
        """What the study would need for this measure."""
        if measure == "similarity" and self.study.pairs.empty:
            return "a clone paired with an original"
        column = {"wer": "text", "accent": "accent"}.get(measure)
        if column and (self.test[column] == "").all():
            return f"the column `{column}` in {self.study.folder.stimuli}"
        return None

    def run(self, measure: str, progress: Progress) -> list[str]:
        """Returns the measure's notes."""
        measured = self._measure(measure, Cache(self.study.folder.cache, progress))
        columns = measured.columns.round(DECIMALS)
        self.scores = self.scores.drop(columns=columns.columns, errors="ignore").join(columns)
        self.dropped = [name for name in self.dropped if name not in self.scores]
        described = self.test.drop(columns=["path", "sha256", HASH, *MEASURED], errors="ignore")
        table = described.join(self.scores.filter([*MEASURED, *self.own]), on="recording")
        write_table(SCORES.stamped(self.study, table), self.study.folder.scores)
        return measured.notes

    def _measure(self, measure: str, cache: Cache) -> Measured:
        recordings, models = self.study.recordings, self.models
        match measure:
            case "wer":
                return error_rates(self.test, models.whisper, models.language, cache)
            case "similarity":
                return speaker_similarity(recordings, self.study.pairs, find_encoder(models.encoder), cache)
            case "dnsmos":
                return quality(self.test, cache)
            case "utmos":
                return naturalness(self.test, models.utmos, cache)
            case _:
                return score_accents(self.study, models.accent, models.accent_labels, cache)

    def summary(self) -> tuple[pd.DataFrame, list[str]]:
        """Mean scores by speaker set and system, and notes on the texts that no recording matches."""
        table, notes = without_wrong_texts(acoustic_tables.read_scores(self.study.folder.scores))
        cells = table.groupby(["speaker_set", "system"], sort=False)
        return cells[[name for name in acoustic_tables.SCORES if name in table]].mean().reset_index(), notes
