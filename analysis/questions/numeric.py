"""Questions whose answers are scored with a number, such as a transcription's error rate."""

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.answers import varying, with_values
from ..inference.linear import Comparison, compare
from ..inference.model_plan import Preset, plan_model
from ..report.findings import Finding
from ..report.headlines import Told
from ..report.sentences import findings_of, limits_of
from ..report.wording import capital
from ..results import Options, Question, Section, Table
from .described import describe_means, overall_mean

MODEL = "concluding"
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
        findings=(average,),
        methods=(SCORING,) if question.type == "transcription" else (),
    )
    observed = Table("observed", f"{capital(question.measure)} as observed.", _observed(answers), folded=True)
    try:
        if question.follows_side:
            raise InputError("The question compares the second sound with the first, whichever its system.")
        result = compare(answers, "score", options.terms, preset)
    except InputError as error:
        section += describe_means(answers, question, plan_model(answers), None)
        return section + Section(
            notes=(f"The model is left out. {error}",), tables=(observed,), headlines=(average,)
        )
    section += describe_means(answers, question, result.plan, result.fit)
    section += _tested(answers, question, result)
    return section + Section(tables=(observed,), headlines=() if section.headlines else (average,))


def _tested(answers: pd.DataFrame, question: Question, result: Comparison) -> Section:
    findings = findings_of(result.families, question.measure, "", question.decimals, change="change")
    return Section(
        findings=(*findings, *limits_of(result.plan)),
        headlines=Told(question, answers, result.plan, result.fit).headlines(result.families),
        notes=result.plan.notes,
        tables=tuple(family.table("concluding", MODEL) for family in result.families),
        models=(result.model(MODEL, question.name),),
        effects=result.effects(question.name),
        methods=(
            f"The {question.measure} was analysed with the linear mixed model {result.fit.formula} (REML, "
            "Satterthwaite degrees of freedom).",
        ),
    )


def _observed(answers: pd.DataFrame) -> pd.DataFrame:
    cells = varying(answers, "speaker_set", "system", "source") or ["question"]
    scores = answers.groupby(cells, observed=True)["score"]
    return scores.agg(answers="size", mean="mean", sd="std", median="median").reset_index()
