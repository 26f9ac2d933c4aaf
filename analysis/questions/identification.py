"""Choices that have a right answer, such as which accent a recording has."""

import pandas as pd

from ..results import Figure, Options, Question, Section, Table
from .chance import METHOD, between_conditions, rates_against


def analyse_identification(
    answers: pd.DataFrame, question: Question, scale: list[str], options: Options
) -> Section:
    answers = answers.assign(success=(answers["response"] == answers["expected"]).astype(float))
    intended = [option for option in scale if option in set(answers["expected"].unique())]
    chance = 1 / len(scale)
    overall = rates_against(chance, {"accuracy": answers})
    level = f"the chance level of {chance:.0%}"
    caption = f"Accuracy, against a chance level of 1 in {len(scale)}."
    section = overall.support + Section(
        findings=(f"Listeners chose the intended answer in {overall.verdict(0, level)}.",),
        tables=(Table("accuracy", caption, overall.rows.drop(columns=["group", "p_holm"]), "concluding"),),
        effects=overall.effects(question),
        methods=(f"Accuracy in {question.label} was {METHOD}.",),
    )
    if not question.scale:
        note = f"No codebook lists the options, so chance is taken from the {len(scale)} that occur."
        section += Section(notes=(note,))
    if len(intended) > 1:
        section += _by_intended_answer(answers, intended, chance)
    section += _confusions(answers, intended, scale)
    return section + between_conditions(answers, "accuracy", question, options)


def _by_intended_answer(answers: pd.DataFrame, intended: list[str], chance: float) -> Section:
    rates = rates_against(chance, {name: answers[answers["expected"] == name] for name in intended})
    false_alarms = [answers.loc[answers["expected"] != name, "response"].eq(name).mean() for name in intended]
    rows = rates.rows.rename(columns={"group": "intended"}).assign(chosen_for_others=false_alarms)
    caption = (
        "Accuracy for each intended answer. An answer that is also often chosen for others owes part of its "
        "accuracy to a habit of choosing it."
    )
    table = Table(
        "accuracy_by_answer", caption, rows, "concluding", "the intended answers, each against chance"
    )
    return rates.support + Section(tables=(table,))


def _confusions(answers: pd.DataFrame, intended: list[str], scale: list[str]) -> Section:
    counts = tally(answers["expected"], answers["response"], scale).loc[intended]
    trials = counts.sum(axis=1)
    errors = answers.loc[answers["success"] == 0, ["expected", "response"]].value_counts()
    findings = [
        f"The commonest confusion was {meant} heard as {heard}, in {count} of {trials[meant]} trials."
        for meant, heard, count in errors.head(1).reset_index().to_numpy()
    ]
    caption = "The confusion matrix: how each intended answer was heard, as shares of its row."
    return Section(
        findings=tuple(findings),
        figures=(Figure("confusion", caption, "confusion", counts, "Intended", "Answered"),),
        tables=(Table("confusion", "The confusion matrix, in answers.", flat(counts, "intended")),),
    )


def tally(presented: "pd.Series[str]", answered: "pd.Series[str]", scale: list[str]) -> pd.DataFrame:
    return pd.crosstab(presented, answered).reindex(columns=scale, fill_value=0)


def flat(counts: pd.DataFrame, heading: str) -> pd.DataFrame:
    while heading in counts:
        heading += "_"
    return counts.rename_axis(index=heading, columns=None).reset_index()
