"""The shape of a planned study, and the trials that its listeners would get."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from .inference.answers import filled, present
from .inference.random_effects import FEWEST_SAMPLED


@dataclass(frozen=True)
class Layout:
    """The defaults are the paper's study, as its standard errors imply it."""

    speakers: int = 10
    """In each speaker set."""
    sets: int = 2
    systems: int = 3
    crossed: bool = False
    """Every system clones every speaker. Otherwise each speaker has one system."""
    items: int = 1
    """Sentences per speaker."""
    shared_items: bool = False
    """All speakers say the same sentences."""
    originals: bool = False
    """A trial has a rating of the original and one of the clone, instead of one of the pair."""
    trials: int = 20
    """The most pairs that one listener hears."""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Layout":
        """The shape of a study's pairs, or of the answers to one of its questions."""
        pairs = rows.drop_duplicates("stimulus").reindex(columns=["speaker", "speaker_set", "system", "item"])
        pairs = pairs.astype(object).fillna("")
        pairs = pairs[pairs["system"] != "original"]
        if not filled(pairs, "speaker").all():
            pairs["speaker"] = range(len(pairs))
        speakers = pairs.groupby(["speaker_set", "speaker"])
        heard = rows.groupby("listener")["stimulus"].nunique().median() if "listener" in rows else len(pairs)
        return cls(
            speakers=round(speakers.ngroups / pairs["speaker_set"].nunique()),
            sets=pairs["speaker_set"].nunique(),
            systems=pairs["system"].nunique(),
            crossed=bool(speakers["system"].nunique().median() > 1),
            items=round(pairs.groupby(["speaker_set", "speaker", "system"]).size().median()),
            shared_items=bool(
                filled(pairs, "item").all() and pairs.groupby("item")["speaker"].nunique().median() > 1
            ),
            originals="source" in rows and rows["source"].nunique() > 1,
            trials=round(heard),
        )

    @classmethod
    def crossed_like(cls, rows: pd.DataFrame, *, systems: int, trials: int) -> "Layout":
        """One speaker set with the speakers and sentences of these rows, heard in every system."""
        named = rows.reindex(columns=["speaker", "item", "stimulus", "system"]).astype(object).fillna("")
        sentence = "item" if filled(named, "item").all() else "stimulus"
        items = named.groupby(["speaker", "system"])[sentence].nunique().median()
        return cls(
            named["speaker"].nunique(), 1, systems, True, round(items), shared_items=True, trials=trials
        )

    @property
    def size(self) -> int:
        """The number of pairs."""
        return self.sets * self.speakers * self.items * (self.systems if self.crossed else 1)

    @property
    def fewest_speakers(self) -> int:
        """Per set, for the report to test it. Nested, each further system needs a further speaker."""
        return FEWEST_SAMPLED if self.crossed else FEWEST_SAMPLED + self.systems - 1

    def pairs(self) -> pd.DataFrame:
        """One row per pair, with levels numbered from 0."""
        systems = range(self.systems if self.crossed else 1)
        rows = product(range(self.sets), range(self.speakers), systems, range(self.items))
        pairs = pd.DataFrame(rows, columns=["speaker_set", "speaker", "system", "item"])
        if not self.crossed:
            pairs["system"] = pairs["speaker"] % self.systems
        pairs["speaker"] += pairs["speaker_set"] * self.speakers
        if not self.shared_items:
            pairs["item"] += pairs["speaker"] * self.items
        return pairs.assign(stimulus=range(len(pairs)))

    def answers(self, listeners: int, generator: np.random.Generator) -> pd.DataFrame:
        """One row per rating, without the rating.

        As in a live study, subsets are balanced over speaker set × system and go to the least-rated pairs.
        """
        pairs = self.pairs()
        pairs = pairs.iloc[generator.permutation(len(pairs))]
        cells = pairs.groupby(["speaker_set", "system"])["stimulus"]
        turn = (cells.cumcount() + 0.5) / cells.transform("size")
        pairs = pairs.iloc[np.lexsort((pairs["speaker_set"], pairs["system"], turn))]
        heard = min(self.trials, len(pairs))
        dealt = np.arange(listeners * heard)
        rows = pairs.iloc[dealt % len(pairs)].assign(listener=dealt // heard)
        if self.originals:
            original = rows.assign(
                source=0, recording=-1 - rows["speaker"] * (pairs["item"].max() + 1) - rows["item"]
            )
            rows = pd.concat([original, rows.assign(source=1, recording=rows["stimulus"])])
        rows = rows.reset_index(drop=True).astype("category")
        names = {
            "source": ["original", "clone"],
            "speaker_set": [f"set {place + 1}" for place in range(self.sets)],
            "system": [f"system {place + 1}" for place in range(self.systems)],
        }
        for factor in present(rows, *names):
            rows[factor] = rows[factor].cat.rename_categories(dict(enumerate(names[factor])))
        return rows
