"""Questions whose answers are scored with a number, such as a transcription's error rate."""

from dataclasses import replace

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.answers import varying, with_values
from ..inference.linear import compare
from ..inference.model_plan import Preset, plan_model
from ..report.findings import Finding
from ..report.wording import capital
from ..results import Options, Question, Section, Table
from .conclusions import conclusions
from .described import describe_means, overall_mean

SCORING = (
    "Transcriptions were scored against the script by word error rate, or character error rate for Chinese, "
    "after normalising both texts."
)


def analyse_numbers(
    answers: pd.DataFrame, question: Question, options: Options, preset: Preset | None = None
) -> Section:
    answers = with_values(answers, question)
    average = Finding(overall_mean(answers, question), ".")
    section = Section(
        question.name,
        capital(question.label),
        methods=(SCORING,) if question.type == "transcription" else (),
    )
    observed = Table("observed", f"{capital(question.measure)} as observed.", _observed(answers), folded=True)
    try:
        if question.follows_side:
            raise InputError("The question compares the second sound with the first, whichever its system.")
        result = compare(answers, "score", options.terms, preset, by_condition=True)
    except InputError as error:
        section += describe_means(answers, question, plan_model(answers), None)
        return section + Section(
            notes=(f"The model is left out. {error}",),
            tables=(observed,),
            findings=(average,),
            headlines=(average,),
        )
    section += conclusions(answers, question, result.plan, result.fit, result.families, options)
    section += Section(
        notes=result.plan.notes, tables=(observed,), headlines=() if section.headlines else (average,)
    )
    # Where systems are scored against each other, the mean of them all says little. Where
    # nothing is tested, the conclusions give it.
    if not section.effects or ("system" in result.plan.factors and question.type != "transcription"):
        return section
    return replace(section, findings=(average, *section.findings))


def _observed(answers: pd.DataFrame) -> pd.DataFrame:
    cells = varying(answers, "speaker_set", "system", "source") or ["question"]
    scores = answers.groupby(cells, observed=True)["score"]
    return scores.agg(answers="size", mean="mean", sd="std", median="median").reset_index()
