"""Choices that have a right answer, such as which accent a recording has."""

import pandas as pd

from ..report.findings import Finding, Tally
from ..results import Figure, Options, Question, Section, Table
from .chance import METHOD, between_conditions, rates_against

MEAN_AND_ESTIMATE = (
    "The mean is the plain share of right answers; the estimate allows for unequal numbers of answers by "
    "listener and by speaker."
)


def analyse_identification(
    answers: pd.DataFrame, question: Question, scale: list[str], options: Options
) -> Section:
    correct = (answers["response"] == answers["expected"]).astype(float)
    answers = answers.assign(correct=correct, success=correct)
    intended = [option for option in scale if option in set(answers["expected"].unique())]
    chance = 1 / len(scale)
    overall = rates_against(chance, {"accuracy": answers})
    scored = Tally(answers).where(question=question.name, expected=tuple(intended))
    finding = Finding(
        "Listeners chose the intended answer in ",
        scored.share("correct", 1),
        " of ",
        scored.count("trial"),
        ", ",
        overall.against(0, f"the chance level of {chance:.0%}"),
        ".",
    )
    caption = f"Accuracy, against a chance level of 1 in {len(scale)}. {MEAN_AND_ESTIMATE}"
    section = overall.support + Section(
        findings=(finding,),
        headlines=(finding,),
        tables=(Table("accuracy", caption, overall.rows.drop(columns=["group", "p_holm"]), "concluding"),),
        effects=overall.effects(question),
        methods=(f"Accuracy in {question.label} was {METHOD}.",),
    )
    if not question.scale:
        note = f"No codebook lists the options, so chance is taken from the {len(scale)} that occur."
        section += Section(notes=(note,))
    if len(intended) > 1:
        section += _by_intended_answer(answers, intended, chance)
    section += _confusions(scored, intended, scale)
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


def _confusions(scored: Tally, intended: list[str], scale: list[str]) -> Section:
    answers = scored.rows
    counts = crossed_counts(answers["expected"], answers["response"], scale).loc[intended]
    errors = answers.loc[answers["success"] == 0, ["expected", "response"]].value_counts()
    alone_at_the_top = len(errors) > 0 and errors.iloc[0] > max([1, *errors.iloc[1:2]])
    findings = [
        Finding(
            f"The commonest confusion was {meant} heard as {heard}, in ",
            scored.where(expected=meant, response=heard).count(),
            " of ",
            scored.where(expected=meant).count("trial"),
            ".",
        )
        for meant, heard in errors.index[:1]
        if alone_at_the_top
    ]
    caption = "The confusion matrix: how each intended answer was heard, as shares of its row."
    return Section(
        findings=tuple(findings),
        figures=(Figure("confusion", caption, "confusion", counts, "Intended", "Answered"),),
        tables=(Table("confusion", "The confusion matrix, in answers.", flat(counts, "intended")),),
    )


def crossed_counts(presented: "pd.Series[str]", answered: "pd.Series[str]", scale: list[str]) -> pd.DataFrame:
    return pd.crosstab(presented, answered).reindex(columns=scale, fill_value=0)


def flat(counts: pd.DataFrame, heading: str) -> pd.DataFrame:
    while heading in counts:
        heading += "_"
    return counts.rename_axis(index=heading, columns=None).reset_index()
