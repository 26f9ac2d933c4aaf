"""One ordinal question, from its answers to a section of the report."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..stimuli.errors import InputError
from .clones.gain import first_exposures, gain_per_listener
from .clones.published import as_published
from .inference.answers import present, varying
from .inference.bootstrap_check import checked_by_bootstrap
from .inference.contrasts import Family, cited, families_of, joint_tests
from .inference.intervals import means_over
from .inference.model_plan import FACTORS, Groupings, ModelPlan, design_of
from .models import Fit, clmm
from .report.sentences import changed_verdicts, findings_of
from .report.wording import capital, counted, number
from .results import Effect, Figure, FittedModel, Options, Question, Section, Table

KEY = "Boxes span the quartiles. Grey lines, where drawn, join one listener's values across speaker sets."
ZERO_SD = "A random effect whose SD is estimated at zero stays in the formula, and adds nothing to the tests."


def concluding_fit(design: ModelPlan) -> Fit:
    """The model that conclusions come from: restricted variances, and so small-sample t tests."""
    return clmm(design.data, design.formula(), reml=True)


def concluded_effects(answers: pd.DataFrame, question: Question, options: Options) -> tuple[Effect, ...]:
    """The effects of `analyse_ratings`, at the cost of one fit."""
    design = design_of(answers, options.terms)
    if _obstacle(design):
        return ()
    return _effects(families_of(concluding_fit(design), design), question)


def analyse_ratings(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    """Describe and test one question, as far as its answers allow. Factors have their reference first."""
    section = _described(answers, question)
    design = design_of(answers, options.terms)
    if obstacle := _obstacle(design):
        size = f"{counted(len(answers), 'rating')} by {counted(answers['listener'].nunique(), 'listener')}"
        finding = f"{section.title} averaged {number(answers['rating'].mean())} over {size}; {obstacle}."
        return replace(section, findings=(finding,), notes=design.notes)
    try:
        section += _tested(answers, design, question, options)
    except InputError as error:
        return section + Section(findings=(f"{section.title} could not be tested. {error}",))
    if "source" in design.factors:
        section += _on_first_exposures(answers, question, options)
    return section


def listener_means(answers: pd.DataFrame, column: str = "rating") -> pd.DataFrame:
    keys = ["listener", *present(answers, "speaker_set", "system")]
    return answers.groupby(keys, observed=True).agg(value=(column, "mean")).reset_index()


def _obstacle(design: ModelPlan) -> str:
    if not (design.factors or design.terms):
        return "with one condition, there is nothing to compare"
    if design.data["rating"].nunique() < 2:
        return "they were all the same, so nothing is tested"
    return ""


def _effects(families: Sequence[Family], question: Question) -> tuple[Effect, ...]:
    return tuple(effect for family in families for effect in family.effects(question.name))


def _described(answers: pd.DataFrame, question: Question) -> Section:
    means = _over_listeners(answers, "rating")
    caption = f"Mean {question.label} rating, with its interval over listeners."
    section = Section(question.name, capital(question.label), tables=(Table("means", caption, means),))
    if varying(answers, "source"):
        return section + _gains(answers, question)
    figure = Figure(
        "means",
        f"Each listener's mean {question.label} rating. {KEY}",
        "listener_means",
        listener_means(answers),
        f"Mean {question.label} rating",
        limits=(1, len(question.scale)) if question.scale else None,
    )
    return section + Section(figures=(figure,))


def _gains(answers: pd.DataFrame, question: Question) -> Section:
    gains = gain_per_listener(answers)
    if gains.empty:
        return Section(notes=("No listener rated both originals and clones, so none has a gain.",))
    caption = (
        f"Each listener's gain in {question.label}: their mean rating of clones minus that of originals."
    )
    points = gains.rename(columns={"gain": "value"})
    mean_caption = "Mean gain in scale points, with its interval over listeners."
    return Section(
        figures=(
            Figure(
                "gain", f"{caption} {KEY}", "listener_means", points, f"Gain in {question.label}", baseline=0
            ),
        ),
        tables=(
            Table("gain", mean_caption, _over_listeners(gains, "gain")),
            Table("gain_per_listener", caption, gains),
        ),
    )


def _over_listeners(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    means = means_over(rows, column, unit="listener", by=present(rows, *FACTORS))
    return means.rename(columns={"n": "listeners"})


def _tested(answers: pd.DataFrame, design: ModelPlan, question: Question, options: Options) -> Section:
    fit = concluding_fit(design)
    families, check = checked_by_bootstrap(fit, design, options)
    published, paper = list[Family](), Section()
    if _in_the_paper(question, answers) and (plain := design_of(answers) if design.terms else design).factors:
        published, paper = as_published(plain)
    # Each published table stands right after its sound counterpart.
    tables = [family.table("concluding") for family in families] + [f.table("published") for f in published]
    names = [family.name for family in (*families, *published)]
    ordered = sorted(zip(names, tables, strict=True), key=lambda named: names.index(named[0]))
    section = Section(
        findings=(*findings_of(families, question.name), *_limits(design)),
        notes=(*design.notes, *[ZERO_SD] * fit.singular, *_disagreements(families, published)),
        tables=(*(table for _, table in ordered), *joint_tests(families)),
        models=(
            FittedModel(
                "concluding", "concluding", fit, design.data, contrasts=cited(families, question.name)
            ),
        ),
        effects=_effects(families, question),
        methods=(
            f"Ratings of {question.label} were analysed with a cumulative link mixed model (logit link), "
            f"{fit.formula}. Variances were estimated by restricted likelihood.",
            "Contrasts of marginal means were tested by t with Satterthwaite's degrees of freedom and Holm's "
            "adjustment within each family.",
        ),
    )
    return section + check + paper


def _limits(design: ModelPlan) -> list[str]:
    """What else a difference between speaker sets could be."""
    limits = []
    if "speaker_set" in design.factors:
        if ("speaker",) not in design.groups:
            limits.append(
                "These answers do not show how speakers vary within a condition, so a difference between "
                "speaker sets holds for these speakers only."
            )
        if "system" in design.data and Groupings(design.data).determine(("system",), ("speaker_set",)):
            limits.append(
                "No system cloned more than one speaker set, so a difference between sets may be one between "
                "systems."
            )
    return limits


def _disagreements(sound: Sequence[Family], published: Sequence[Family]) -> list[str]:
    p = {family.name: family.rows["p_holm"] for family in published}
    return [
        note
        for family in sound
        if family.name in p and len(p[family.name]) == len(family.rows)
        for note in changed_verdicts(family, family.rows["p_holm"], p[family.name], "the published test")
    ]


def _in_the_paper(question: Question, answers: pd.DataFrame) -> bool:
    """A question of unknown type counts if it compares speaker sets, as the paper's two do."""
    named = {question.name.lower(), question.type} & {"similarity", "intelligibility"}
    return bool(named or (not question.type and varying(answers, "speaker_set")))


def _on_first_exposures(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    first = first_exposures(answers)
    if first is None:
        note = (
            "The order of hearing is not recorded, so the gain may include that of hearing a sentence again."
        )
        return Section(notes=(note,))
    if len(first) == len(answers):
        return Section(notes=("No listener heard a sentence twice, so repetition adds nothing to the gain.",))
    design = design_of(first, options.terms)
    if "source" not in design.factors or _obstacle(design):
        note = (
            "First hearings of a sentence do not compare originals with clones, so the gain cannot be "
            "separated from that of hearing a sentence again."
        )
        return Section(notes=(note,))
    fit = concluding_fit(design)
    wanted = (("source",), ("source", "speaker_set"))
    families = [
        family for family in families_of(fit, design) if family.compared in wanted and not family.within
    ]
    lead = f"Among the {counted(len(first), 'rating')} of a sentence heard for the first time"
    sentences = findings_of(families, question.name)
    return Section(
        findings=(" ".join([f"{lead}, {sentences[0][0].lower()}{sentences[0][1:]}", *sentences[1:]]),),
        tables=tuple(
            family.table("concluding").about("first_exposures", "first hearings") for family in families
        ),
        models=(
            FittedModel(
                "first_exposures", "concluding", fit, design.data, contrasts=cited(families, question.name)
            ),
        ),
        methods=("The gain was estimated again from the ratings of sentences heard for the first time.",),
    )
