"""Answers that succeed or fail, in the column `success`: against chance, and between conditions."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.answers import rated_unit, varying
from ..inference.contrasts import TEST_COLUMNS, families_of
from ..inference.linear import Comparison, compare
from ..inference.model_plan import FACTORS, design_of
from ..models import clmm, holm
from ..report.sentences import findings_of
from ..report.wording import counted, p_clause
from ..results import ALPHA, Effect, Options, Question, Section

METHOD = (
    "tested against chance in a linear mixed model of the single answers (REML, Satterthwaite degrees of "
    "freedom), which estimates the average rate and allows for variation between listeners and stimuli"
)


@dataclass(frozen=True)
class Rates:
    rows: pd.DataFrame
    """The rate of success by `group`, with its test against chance. The groups make one Holm family."""
    chance: float
    support: Section
    """The models and the notes."""

    def effects(self, question: Question) -> tuple[Effect, ...]:
        rows = self.rows[["group", "estimate", "lower", "upper", "p_holm"]].dropna().to_numpy()
        return tuple(
            Effect(
                question.name,
                "chance",
                f"{name} − chance",
                rate - self.chance,
                low - self.chance,
                high - self.chance,
                p,
            )
            for name, rate, low, high, p in rows
        )

    def verdict(self, place: int, chance: str) -> str:
        rate = self.rows.iloc[place]
        share = f"{rate['estimate']:.0%} of {counted(rate['answers'], 'trial')}"
        if pd.isna(rate["p_holm"]):
            return f"{share}, which could not be tested against {chance}"
        side = "above" if rate["estimate"] > self.chance else "below"
        relation = f"reliably {side}" if rate["p_holm"] < ALPHA else "not reliably different from"
        figures = f"95% CI {rate['lower']:.0%} to {rate['upper']:.0%}, {p_clause(rate['p_holm'])}"
        return f"{share}, {relation} {chance} ({figures})"


def rates_against(chance: float, groups: Mapping[str, pd.DataFrame]) -> Rates:
    """The model is linear because chance is an average rate, and a logistic intercept is a median one."""
    rows, support = [], Section()
    for name, answers in groups.items():
        test, more = _test(name, answers, chance)
        rows.append({"group": name, "answers": len(answers), "estimate": answers["success"].mean(), **test})
        support += more
    table = pd.DataFrame(rows).reindex(columns=["group", "answers", *TEST_COLUMNS])
    return Rates(table.assign(p_holm=holm(table["p"])), chance, support)


def _test(name: str, answers: pd.DataFrame, chance: float) -> tuple[dict[str, float], Section]:
    if not varying(answers, "success"):
        return _unanimous(name, answers, chance)
    pooled = answers.drop(columns=list(FACTORS), errors="ignore")
    try:
        result = compare(pooled.assign(above_chance=pooled["success"] - chance), "above_chance")
    except InputError as error:
        return {}, Section(notes=(f"The test for {name} is left out. {error}",))
    test = result.cell_means().iloc[0]
    rate = (test[["estimate", "lower", "upper"]] + chance).clip(0, 1)
    return {**test, **rate}, Section(models=(result.model(name),))


def _unanimous(name: str, answers: pd.DataFrame, chance: float) -> tuple[dict[str, float], Section]:
    """An exact binomial test on as many answers as can differ in listener, stimulus and speaker."""
    units = answers[["listener", *varying(answers, "speaker")]].assign(stimulus=rated_unit(answers))
    count = int(units.nunique().min())
    bound = (ALPHA / 2) ** (1 / count)
    lower, upper, each = (bound, 1, chance) if answers["success"].all() else (0, 1 - bound, 1 - chance)
    note = (
        f"For {name}, every answer went the same way, so no variation can be estimated. The test is an "
        f"exact binomial one on the {counted(count, 'answer')} that share no listener, stimulus or speaker."
    )
    return {"lower": lower, "upper": upper, "p": min(1, 2 * each**count)}, Section(notes=(note,))


def between_conditions(answers: pd.DataFrame, measure: str, question: Question, options: Options) -> Section:
    """Speaker sets, systems and further terms, compared in a logistic mixed model."""
    design = design_of(answers, options.terms)
    if not (design.factors or design.terms) or not varying(design.data, "success"):
        return Section(notes=design.notes)
    try:
        fit = clmm(design.data, design.formula("success"), reml=True)
        result = Comparison(design, fit, families_of(fit, design))
    except InputError as error:
        return Section(notes=(f"The comparison of {measure} between conditions is left out. {error}",))
    name = measure.removeprefix("the preference for ")
    return Section(
        findings=tuple(findings_of(result.families, measure)),
        notes=design.notes,
        tables=tuple(
            family.table("concluding").about(name, f"{measure}, in logits") for family in result.families
        ),
        models=(result.model(f"{name}_by_condition"),),
        effects=result.effects(f"{question.name}, {measure}"),
        methods=(f"Conditions were compared on {measure} in the logistic mixed model {fit.formula}.",),
    )
