"""What an analysis is given and what it hands back. The report knows analyses only through these types."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import pandas as pd
from scipy.special import stdtrit

from ..stimuli.progress import Progress, silent
from .report.findings import Evidence, Finding

if TYPE_CHECKING:
    from .models import Fit

REHEARSAL = "simulated rehearsal data"
ALPHA = 0.05
"""The level of every test; intervals cover the rest."""
MOST_HEADLINES = 5
ABBREVIATIONS = ("mos", "smos", "cmos", "ab", "abx", "mushra")

Basis = Literal["published", "concluding", "descriptive"]
"""The paper's stated analysis, the one that conclusions use, or a summary that tests nothing."""


@dataclass(frozen=True)
class Options:
    bootstrap: int = 0
    """Refits for the bootstrap check of each rated question."""
    seed: int = 1
    terms: tuple[str, ...] = ()
    """Further columns of the trials that enter the concluding models as fixed effects."""
    progress: Progress = silent
    margin: float | None = None
    """In scale points: systems that differ by less than this count as equally good."""


@dataclass(frozen=True)
class Question:
    name: str
    analysis: str = "ordinal"
    """One of ordinal, categorical, numeric and text."""
    scale: tuple[str, ...] = ()
    """Labels, lowest first, or the options to choose among. Empty when no codebook gives them."""
    type: str = ""
    """The question type that the codebook names, such as similarity or naturalness."""
    values: tuple[float, ...] = ()
    """The number that each label of `scale` stands for, such as −3 to +3. Empty for 1, 2, 3 and so on."""
    follows_side: bool = False
    """The answer compares the second sound with the first, so its sign says nothing about a system."""
    prompt: str = ""
    """The question as listeners read it, where the codebook has it."""

    @property
    def label(self) -> str:
        return " ".join(word.upper() if word in ABBREVIATIONS else word for word in self.name.split("_"))

    @property
    def limits(self) -> tuple[float, float] | None:
        """The ends of the scale in its own values, if they are known."""
        if self.values:
            return min(self.values), max(self.values)
        if self.type == "transcription":
            return 0, math.inf
        return (1, len(self.scale)) if self.scale and self.analysis == "ordinal" else None

    @property
    def decimals(self) -> int:
        """For a mean. Error rates are small numbers."""
        return 3 if self.type == "transcription" else 2

    @property
    def is_similarity(self) -> bool:
        return self.analysis == "ordinal" and (self.type or self.name).lower() == "similarity"

    @property
    def is_intelligibility(self) -> bool:
        return self.analysis == "ordinal" and (self.type or self.name).lower() == "intelligibility"

    @property
    def measure(self) -> str:
        suffixes = {"transcription": " error rate", "mushra": " score"}
        return self.label + suffixes.get(self.type, "")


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
    model: str = ""
    """The name of the section's model that the rows come from, if they do."""
    folded: bool = False
    """Detail that the page shows only when asked."""

    def about(self, name: str, subject: str) -> "Table":
        """The same table, named and captioned for a section that has several like it."""
        caption = f"{subject[0].upper()}{subject[1:]}: {self.caption[0].lower()}{self.caption[1:]}"
        return replace(self, name=f"{name}_{self.name}", caption=caption)


@dataclass(frozen=True)
class Figure:
    """What to draw. `analysis.report.plots` lists the columns that each kind reads."""

    name: str
    caption: str
    kind: str
    """The name of the function that draws it."""
    data: pd.DataFrame
    y_label: str = ""
    x_label: str = ""
    limits: tuple[float, float] | None = None
    baseline: float | None = None
    opening: bool = False
    """Fit to open the report, which takes the first such figure."""


@dataclass(frozen=True)
class FittedModel:
    """A fit with the rows that it was fitted to, so that R can fit it again."""

    name: str
    basis: Basis
    fit: "Fit"
    data: pd.DataFrame
    title: str = ""
    """In plain words: "Intelligibility, first hearings only". By default the section's title."""
    notes: tuple[str, ...] = ()
    """Cautions about this model alone, in words for a reader of the report. They are shown with it."""
    contrasts: tuple["Contrast", ...] = ()
    """Those that findings cite."""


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
    se: float = math.nan
    df: float = math.nan
    tests: int = 1
    """The size of the family that `p` is adjusted for."""

    @property
    def reliable(self) -> bool:
        return self.p < ALPHA

    def evidence(self, unit: str = "", decimals: int = 2) -> Evidence:
        """The figures for a sentence, with an interval that agrees with the verdict.

        A contrast can fail Holm's test although its plain interval excludes zero. So one that is not
        reliable gets Bonferroni's interval, which then always includes zero.
        """
        plain = Evidence(
            self.estimate, self.lower, self.upper, self.p, f"{self.contrast}:", unit, decimals, self.tests
        )
        if self.reliable or self.tests == 1:
            return plain
        reach = self.se * float(stdtrit(self.df, 1 - ALPHA / 2 / self.tests))
        return replace(plain, lower=self.estimate - reach, upper=self.estimate + reach, simultaneous=True)


@dataclass(frozen=True)
class Contrast:
    """An effect as a sum of its model's coefficients, so that another program can estimate it too."""

    label: str
    weights: Mapping[str, float]
    """By the name of the coefficient; the others have none."""
    effect: Effect
    unadjusted_p: float


@dataclass(frozen=True)
class Section:
    """One analysis. Names of its tables, figures and models need only be unique within it."""

    name: str = ""
    title: str = ""
    findings: tuple[Finding, ...] = ()
    """Sentences from the concluding analysis. Each stands on its own."""
    notes: tuple[str, ...] = ()
    """Cautions, and what was left out and why."""
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()
    models: tuple[FittedModel, ...] = ()
    effects: tuple[Effect, ...] = ()
    methods: tuple[str, ...] = ()
    """Sentences for a paper's methods section, in the past tense. One that sections share stands once."""
    headlines: tuple[Finding, ...] = ()
    """Single plain sentences, in the scale's own units, that may open the report; the weightiest first."""

    def __add__(self, more: "Section") -> "Section":
        """This section, continued by the contents of another."""
        parts = ("findings", "notes", "figures", "tables", "models", "effects", "methods", "headlines")
        return replace(self, **{part: getattr(self, part) + getattr(more, part) for part in parts})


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

    @property
    def headlines(self) -> list[tuple[Section, Finding]]:
        """The sentences that open the report: each section's first before any section's second."""
        offered = [
            (rank, place) for place, part in enumerate(self.sections) for rank in range(len(part.headlines))
        ]
        chosen = sorted((place, rank) for rank, place in sorted(offered)[:MOST_HEADLINES])
        return [(self.sections[place], self.sections[place].headlines[rank]) for place, rank in chosen]

    @property
    def opening_figure(self) -> Figure | None:
        return next((figure for part in self.sections for figure in part.figures if figure.opening), None)

    def summary(self) -> str:
        """The findings, as plain text."""
        blocks = [f"These are {REHEARSAL}."] if self.rehearsal else []
        if self.headlines:
            blocks.append("\n  ".join(["In short", *(finding for _, finding in self.headlines)]))
        blocks += ["\n  ".join([part.title, *part.findings]) for part in self.sections if part.findings]
        return "\n".join(f"{block}\n" for block in blocks)
