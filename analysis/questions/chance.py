"""Answers that succeed or fail, in the column `success`: against chance, and between conditions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ...stimuli.errors import InputError
from ..inference.answers import rated_unit, varying
from ..inference.cells import families_of
from ..inference.contrasts import TEST_COLUMNS
from ..inference.intervals import FEWEST_CLUSTERS
from ..inference.linear import Comparison, compare
from ..inference.model_plan import Preset, plan_model
from ..models import holm
from ..report.findings import Finding
from ..report.sentences import findings_of, limits_of, only_these
from ..report.wording import capital, counted
from ..results import ALPHA, Contrast, Effect, FittedModel, Options, Question, Section

METHOD = (
    "tested against chance in a linear mixed model of the single answers (REML, Satterthwaite degrees of "
    "freedom), which estimates the average rate and allows for variation between listeners and stimuli"
)
SHARES = (0.0, 1.0)
POOLED = Preset.comparing()


@dataclass(frozen=True)
class Rates:
    rows: pd.DataFrame
    """By `group`: the number of `answers`, their plain `mean`, and the model's estimate with its test.

    The two differ where some listeners or speakers gave more answers. The groups make one Holm family.
    """
    chance: float
    limits: tuple[float, float]
    only_these: tuple[str, ...]
    """For each group, the words that limit its test, such as "for these 2 speakers"; or none."""
    support: Section
    """The models and the notes."""

    def effect(self, place: int, measure: str = "") -> Effect:
        """One group's distance from chance."""
        rate = self.rows.iloc[place]
        estimate, lower, upper = rate[["estimate", "lower", "upper"]] - self.chance
        tests = int(self.rows["p_holm"].count())
        contrast = f"{rate['group']} − chance"
        return Effect(
            measure,
            "chance",
            contrast,
            estimate,
            lower,
            upper,
            rate["p_holm"],
            "",
            rate["se"],
            rate["df"],
            tests,
        )

    def effects(self, question: Question) -> tuple[Effect, ...]:
        tested = np.flatnonzero(self.rows["p_holm"].notna())
        return tuple(self.effect(int(place), question.name) for place in tested)

    def against(self, place: int, chance: str) -> Finding:
        """The verdict as a clause, with `chance` in words: "reliably above an even split (…)"."""
        effect = self.effect(place)
        if np.isnan(effect.p):
            return Finding(f"which could not be tested against {chance}")
        evidence = effect.evidence("%" if self.limits == SHARES else "")
        figures = np.array([evidence.estimate, evidence.lower, evidence.upper]) + self.chance
        estimate, lower, upper = figures.clip(*self.limits)
        side = "above" if effect.estimate > 0 else "below"
        relation = f"reliably {side}" if effect.reliable else "not reliably different from"
        return Finding(
            " ".join(filter(None, [relation, chance, self.only_these[place]])),
            " ",
            replace(evidence, label="estimated", estimate=estimate, lower=lower, upper=upper),
        )


@dataclass(frozen=True)
class AgainstChance:
    """One group's test."""

    figures: Mapping[str, float]
    model: FittedModel | None = None
    only_these: str = ""
    note: str = ""


def rates_against(
    chance: float, groups: Mapping[str, pd.DataFrame], limits: tuple[float, float] = SHARES
) -> Rates:
    """Test each group's mean `success`, which may be any number within `limits`.

    The model is linear because chance is an average rate, and a logistic intercept is a median one.
    """
    tests = [_test(name, answers, chance, limits) for name, answers in groups.items()]
    table = pd.DataFrame(
        {"group": name, "answers": len(answers), "mean": answers["success"].mean(), **test.figures}
        for (name, answers), test in zip(groups.items(), tests, strict=True)
    ).reindex(columns=["group", "answers", "mean", *TEST_COLUMNS])
    table = table.assign(estimate=table["estimate"].fillna(table["mean"]), p_holm=holm(table["p"]))
    rates = Rates(table, chance, limits, tuple(test.only_these for test in tests), Section())
    models = []
    for place, test in enumerate(tests):
        if test.model:
            effect = rates.effect(place)
            contrast = Contrast(capital(effect.contrast), {"(Intercept)": 1}, effect, table["p"].iloc[place])
            models.append(replace(test.model, contrasts=() if np.isnan(effect.p) else (contrast,)))
    notes = tuple(test.note for test in tests if test.note)
    return replace(rates, support=Section(models=tuple(models), notes=notes))


def _test(name: str, answers: pd.DataFrame, chance: float, limits: tuple[float, float]) -> AgainstChance:
    if not varying(answers, "success"):
        return _unanimous(name, answers, chance, limits)
    try:
        result = compare(answers.assign(above_chance=answers["success"] - chance), "above_chance", (), POOLED)
    except InputError as error:
        return AgainstChance({}, note=f"The test for {name} is left out. {error}")
    test = _on_few_units(result.cell_means().iloc[0], result)
    rate = (test[["estimate", "lower", "upper"]] + chance).clip(*limits)
    model = result.model(name, title=f"{capital(name)}, against chance")
    return AgainstChance({**test, **rate}, model, only_these(result.plan))


def _on_few_units(test: "pd.Series[float]", result: Comparison) -> "pd.Series[float]":
    """Three or four listeners or speakers can look alike by luck. They still give only two or three df."""
    units = [unit for unit in ("listener", "speaker") if (unit,) in result.plan.groups]
    fewest = min((result.plan.data[unit].nunique() for unit in units), default=FEWEST_CLUSTERS)
    if fewest >= FEWEST_CLUSTERS or not test["df"] > fewest - 1:
        return test
    df, estimate = fewest - 1, test["estimate"]
    reach = test["se"] * stdtrit(df, 1 - ALPHA / 2)
    p = 2 * stdtr(df, -abs(test["statistic"]))
    capped = test.copy()
    capped["df"], capped["p"] = df, p
    capped["lower"], capped["upper"] = estimate - reach, estimate + reach
    return capped


def _unanimous(name: str, answers: pd.DataFrame, chance: float, limits: tuple[float, float]) -> AgainstChance:
    """An exact binomial test on as many answers as can differ in listener, stimulus and speaker."""
    lowest, highest = limits
    answer = answers["success"].iloc[0]
    if answer not in limits:
        return AgainstChance({}, note=f"For {name}, every answer was the same, so there is no test.")
    plan = plan_model(answers, preset=POOLED)
    speakers = [] if "speaker" in plan.unsampled else varying(answers, "speaker")
    units = answers[["listener", *speakers]].assign(stimulus=rated_unit(answers))
    count = int(units.nunique().min())
    reach = (highest - lowest) * (1 - (ALPHA / 2) ** (1 / count))
    by_chance = 1 - abs(answer - chance) / (highest - lowest)
    note = (
        f"For {name}, every answer went the same way, so no variation can be estimated. The test is an "
        f"exact binomial one on the {counted(count, 'answer')} that share no listener, stimulus or speaker."
    )
    ends = {"lower": max(answer - reach, lowest), "upper": min(answer + reach, highest)}
    return AgainstChance({**ends, "p": min(1, 2 * by_chance**count)}, None, only_these(plan), note)


def between_conditions(
    answers: pd.DataFrame, measure: str, question: Question, options: Options, name: str = ""
) -> Section:
    """Speaker sets, systems and further terms, compared in a logistic mixed model.

    `measure` is the subject of the sentences, and `name` that of the tables, if it should be shorter.
    """
    plan = plan_model(answers, options.terms)
    if not (plan.factors or plan.terms) or not varying(plan.data, "success"):
        return Section(notes=plan.notes)
    try:
        fit = plan.ordinal_fit("success")
        result = Comparison(plan, fit, families_of(fit, plan))
    except InputError as error:
        return Section(notes=(f"The comparison of {measure} between conditions is left out. {error}",))
    name = name or measure
    tested = any(len(family.tested) or family.small_sets for family in result.families)
    model = result.model(f"{name}_by_condition", title=f"{capital(measure)}, by condition")
    tables = [family.table("concluding", model.name) for family in result.families]
    return Section(
        findings=(*findings_of(result.families, measure), *limits_of(plan)) if tested else (),
        notes=plan.notes
        if tested
        else (f"There are too few answers to compare {measure} between conditions.",),
        tables=tuple(table.about(name, f"{measure}, in logits") for table in tables),
        models=(model,),
        effects=result.effects(f"{question.name}, {measure}"),
        methods=(f"Conditions were compared on {measure} in the logistic mixed model {fit.formula}.",),
    )
