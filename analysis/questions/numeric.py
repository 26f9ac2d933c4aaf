"""Questions whose answers are scored with a number, such as a transcription's error rate."""

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.answers import rated_unit, varying
from ..inference.linear import compare
from ..ratings import listener_means
from ..report.sentences import findings_of
from ..report.wording import capital, counted, number
from ..results import Figure, Options, Question, Section, Table


def analyse_numbers(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    measure = question.measure
    label = capital(measure)
    caption = f"{label}: each listener's mean, in boxes from quartile to quartile."
    stimuli = counted(rated_unit(answers).nunique(), "stimulus", "stimuli")
    size = f"{counted(len(answers), 'answer')} on {stimuli}"
    section = Section(
        question.name,
        capital(question.label),
        findings=(f"The mean {measure} was {number(answers['score'].mean(), 3)}, over {size}.",),
        figures=(Figure("means", caption, "listener_means", listener_means(answers, "score"), label),),
        tables=(Table("observed", f"{label} as observed.", _observed(answers)),),
    )
    try:
        result = compare(answers, "score", options.terms)
    except InputError as error:
        return section + Section(notes=(f"The model is left out. {error}",))
    cells = result.cell_means().drop(columns=["statistic", "p", "p_holm"])
    means = Table(
        "means", f"{label}: marginal means, allowing for listeners and stimuli.", cells, "concluding"
    )
    findings = findings_of(result.families, measure, unit="", decimals=3)
    scoring = (
        "Transcriptions were scored against the script by word error rate, or character error rate for "
        "Chinese, after normalising both texts. "
    )
    return section + Section(
        findings=tuple(finding.replace("The gain in", "The change in") for finding in findings),
        notes=result.design.notes,
        tables=(means, *(family.table("concluding") for family in result.families)),
        models=(result.model("concluding"),),
        effects=result.effects(question.name),
        methods=(
            scoring
            * (question.type == "transcription")
            + f"The {measure} was analysed with the linear mixed model {result.fit.formula} "
            "(REML, Satterthwaite degrees of freedom).",
        ),
    )


def _observed(answers: pd.DataFrame) -> pd.DataFrame:
    cells = varying(answers, "speaker_set", "system", "source") or ["question"]
    scores = answers.groupby(cells, observed=True)["score"]
    return scores.agg(answers="size", mean="mean", sd="std", median="median").reset_index()
