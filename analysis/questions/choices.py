"""Questions answered by a choice: a preference, an identification, or one that can only be counted."""

import pandas as pd

from ...stimuli.listing import a_few
from ..inference.answers import filled, trimmed, varying
from ..report.findings import Finding, Tally
from ..report.wording import capital
from ..results import Figure, Options, Question, Section, Table
from .identification import analyse_identification, crossed_counts, flat
from .preference import analyse_preference

MOST_ROWS_DRAWN = 20
FOLLOWS_SIDE = (
    "These answers name a side of the page, and the systems changed sides from trial to trial. They are "
    "counted and not tested. A question of type preference records which system each answer favours."
)


def analyse_choices(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    section = Section(question.name, capital(question.label))
    offered, scored = filled(answers, "options"), filled(answers, "expected")
    if question.follows_side:
        section += Section(notes=(FOLLOWS_SIDE,))
    elif offered.any() and not scored.any():
        return section + analyse_preference(answers[offered], question, options)
    seen = {
        *answers["response"].unique(),
        *(answers.loc[scored, "expected"].unique() if scored.any() else ()),
    }
    scale = list(dict.fromkeys([*question.scale, *sorted(seen)]))
    if scored.any():
        section += analyse_identification(trimmed(answers[scored]), question, scale, options)
    if not scored.all():
        section += _unscored(trimmed(answers[~scored]), question, scale)
    return section


def _unscored(answers: pd.DataFrame, question: Question, scale: list[str]) -> Section:
    accents = question.type == "accent_identification" and filled(answers, "accent").any()
    keys = varying(answers, "speaker_set", "system", "source")
    if accents and not ("system" in keys and answers.groupby("system")["accent"].nunique().max() == 1):
        keys.insert(0, "accent")
    conditions = [
        ", ".join(filter(None, row)) or "all" for row in answers[keys].astype("str").fillna("").to_numpy()
    ]
    counts = crossed_counts(pd.Series(conditions, answers.index), answers["response"], scale)
    totals = counts.sum()
    commonest = list(totals.index[totals == totals.max()])
    given = Tally(answers).where(question=question.name, expected="")
    each = "each " if len(commonest) > 1 else ""
    names = a_few([f"“{answer}”" for answer in commonest])
    top = Finding(f"{names} ({each}", given.share("response", commonest[0]), " of ", given.count(), ")")
    if accents:
        caption = (
            "Answers on recordings that have no one right answer, such as mixed accents. They are not scored."
        )
        lead = "For mixed or unnamed accents, which are not scored, listeners most often answered "
    else:
        caption = "How often each answer was chosen."
        lead = f"To {question.label}, listeners most often answered "
    figure = Figure("unscored", caption, "confusion", counts, "", "Answered")
    return Section(
        findings=(Finding(lead, top, "."),),
        figures=(figure,) if len(counts) <= MOST_ROWS_DRAWN else (),
        tables=(Table("unscored", caption, flat(counts, "condition")),),
    )
