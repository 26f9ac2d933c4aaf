"""What an analysis is given and what it hands back. The report knows analyses only through these types."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import pandas as pd

from ..stimuli.progress import Progress, silent

if TYPE_CHECKING:
    from .models import Fit

REHEARSAL = "simulated rehearsal data"
ALPHA = 0.05
"""The level of every test; intervals cover the rest."""

Basis = Literal["published", "sound", "descriptive"]
"""The paper's stated analysis, the one that conclusions use, or a summary that tests nothing."""


@dataclass(frozen=True)
class Options:
    bootstrap: int | None = None
    """Refits per model. None leaves the number to the analysis; 0 turns the bootstrap off."""
    seed: int = 1
    terms: tuple[str, ...] = ()
    """Further columns of the trials that enter the concluding models as fixed effects."""
    progress: Progress = silent


@dataclass(frozen=True)
class Question:
    name: str
    analysis: str = "ordinal"
    """One of ordinal, categorical, numeric and text."""
    scale: tuple[str, ...] = ()
    """Labels, lowest first, or the options to choose among. Empty when no codebook gives them."""
    type: str = ""
    """The question type that the codebook names, such as similarity or naturalness."""

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    @property
    def is_similarity(self) -> bool:
        return self.analysis == "ordinal" and (self.type or self.name).lower() == "similarity"

    @property
    def measure(self) -> str:
        return f"{self.label} error rate" if self.type == "transcription" else self.label


@dataclass(frozen=True)
class Table:
    """Rows of raw numbers, which the report formats by column name.

    Tests use `estimate`, `se`, `df`, `statistic`, `lower`, `upper`, `p` and `p_holm`.
    """

    name: str
    caption: str
    rows: pd.DataFrame
    basis: Basis = "descriptive"
    family: str = ""
    """What `p_holm` was adjusted over, as a noun phrase. The report adds the family's size."""

    def about(self, name: str, subject: str) -> "Table":
        """The same table, named and captioned for a section that has several like it."""
        caption = f"{subject[0].upper()}{subject[1:]}: {self.caption[0].lower()}{self.caption[1:]}"
        return replace(self, name=f"{name}_{self.name}", caption=caption)


@dataclass(frozen=True)
class Figure:
    """What to draw. `analysis.report.plots` lists the columns that each kind reads."""

    name: str
    caption: str
    kind: Literal["listener_means", "intervals", "forest", "scatter", "confusion", "bars"]
    data: pd.DataFrame
    y_label: str = ""
    x_label: str = ""
    limits: tuple[float, float] | None = None
    baseline: float | None = None


@dataclass(frozen=True)
class FittedModel:
    """A fit with the rows that it was fitted to, so that R can fit it again."""

    name: str
    basis: Basis
    fit: "Fit"
    data: pd.DataFrame


@dataclass(frozen=True)
class Effect:
    """A contrast that the report concludes from, with its 95% interval."""

    measure: str
    """The question, or the distance and its encoder."""
    term: str
    """What is contrasted: `speaker_set`, `system`, `source`, `source:speaker_set` or a further term."""
    contrast: str
    """Which level minus which: "standard − accented"."""
    estimate: float
    lower: float
    upper: float
    p: float
    """After Holm's adjustment, where the contrast belongs to a family."""
    within: str = ""
    """The system or speaker set that the contrast is limited to; empty for an average over all."""

    @property
    def reliable(self) -> bool:
        return self.p < ALPHA


@dataclass(frozen=True)
class Section:
    """One analysis. Names of its tables, figures and models need only be unique within it."""

    name: str = ""
    title: str = ""
    findings: tuple[str, ...] = ()
    """Plain sentences from the sound analysis. They open the report, so each stands on its own."""
    notes: tuple[str, ...] = ()
    """Cautions, and what was left out and why."""
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()
    models: tuple[FittedModel, ...] = ()
    effects: tuple[Effect, ...] = ()
    methods: str = ""
    """Sentences for a paper's methods section, in the past tense."""

    def __add__(self, more: "Section") -> "Section":
        """This section, continued by the contents of another."""
        parts = ("findings", "notes", "figures", "tables", "models", "effects")
        joined = {part: getattr(self, part) + getattr(more, part) for part in parts}
        return replace(self, **joined, methods=f"{self.methods} {more.methods}".strip())


@dataclass(frozen=True)
class Report:
    title: str
    rehearsal: bool
    sections: tuple[Section, ...]
    """Here the name of every section, table, figure and model is unique and fit for a file."""
    notes: tuple[str, ...]
    """What the inputs did not allow, and cautions that concern the whole report."""
    speaker_sets: tuple[str, ...]
    options: Options
    hashes: Mapping[str, str]
    """The SHA-256 of each input, by name."""

    @property
    def models(self) -> list[FittedModel]:
        return [model for section in self.sections for model in section.models]

    def summary(self) -> str:
        """The findings, as plain text."""
        blocks = [f"These are {REHEARSAL}."] * self.rehearsal
        blocks += ["\n  ".join([part.title, *part.findings]) for part in self.sections if part.findings]
        return "".join(f"{block}\n\n" for block in blocks)[:-1]
