"""A sentence is clearer the second time, so the gain is estimated again from first hearings alone."""

import pandas as pd

from ..inference.answers import filled, trimmed
from ..inference.cells import families_of
from ..inference.contrasts import cited
from ..inference.model_plan import GAIN, Preset, plan_model
from ..models import Fit
from ..report.findings import Finding, Tally
from ..report.sentences import findings_of
from ..report.wording import capital
from ..results import FittedModel, Options, Question, Section

MODEL = "first_exposures"
THE_GAIN_ALONE = Preset(GAIN.factors, GAIN.families[:2])


def on_first_hearings(answers: pd.DataFrame, question: Question, options: Options, whole: Fit) -> Section:
    """`whole` is the fit to all the answers."""
    first = _first_hearings(Tally(answers).where(question=question.name))
    if first is None:
        note = (
            "The order of hearing is not recorded, so the gain may include that of hearing a sentence again."
        )
        return Section(notes=(note,))
    if len(first.rows) == len(answers):
        return Section(notes=("No listener heard a sentence twice, so repetition adds nothing to the gain.",))
    plan = plan_model(trimmed(first.rows), options.terms, THE_GAIN_ALONE)
    if "source" not in plan.factors or plan.data["rating"].nunique() < 2:
        note = (
            "First hearings of a sentence do not compare originals with clones, so the gain cannot be "
            "separated from that of hearing a sentence again."
        )
        return Section(notes=(note,))
    fit = plan.ordinal_fit(start=whole)
    families = families_of(fit, plan)[: len(plan.families)]
    lead = Finding("Among the ", first.count("rating"), " of a sentence heard for the first time, ")
    gain, *others = families
    sentences = [
        *findings_of([gain], question.label, lead=lead),
        *findings_of(others, question.label, lead="Among these, "),
    ]
    title = f"{capital(question.label)}, first hearings only"
    contrasts = cited(families, question.name)
    return Section(
        findings=(Finding(sentences[0], *(Finding(" ", more) for more in sentences[1:])),),
        tables=tuple(family.table("concluding", MODEL).about(MODEL, "first hearings") for family in families),
        models=(FittedModel(MODEL, "concluding", fit, plan.data, title, contrasts=contrasts),),
        methods=("The gain was estimated again from the ratings of sentences heard for the first time.",),
    )


def _first_hearings(answers: Tally) -> Tally | None:
    """The answers about a sentence that the listener had not heard before; None if the order is unknown."""
    rows = answers.rows
    if filled(rows, "sentence_exposure").any():
        return answers.where(sentence_exposure=1)
    if filled(rows, "heard_first").any():
        same = rows["heard_first"].astype(str) == rows["source"].astype(str)
        return Tally(rows.assign(sentence_exposure=2 - same), selection=answers.selection).where(
            sentence_exposure=1
        )
    return None
