"""MUSHRA: several systems scored from 0 to 100 on one page, beside a hidden reference and anchors."""

from dataclasses import replace

import pandas as pd

from ...stimuli.listing import listed
from ..inference.answers import filled
from ..inference.model_plan import CONDITIONS, UNITS
from ..results import Figure, Options, Question, Section
from ..systems.roles import roles_of
from .numeric import analyse_numbers

PRESET = replace(CONDITIONS, units=(*UNITS, "trial"))
"""The sliders of one page, which is a trial, move together."""
SCALE = (0.0, 100.0)
CONTROLS = {
    "hidden_reference": "a hidden reference",
    "low_anchor": "a low anchor",
    "mid_anchor": "a mid anchor",
}


def analyse_mushra(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    question = replace(question, values=question.values or SCALE)
    section = analyse_numbers(answers, question, options, PRESET)
    if not filled(answers, "system").any():
        return section
    points = answers[["value"]].assign(row=answers["system"].astype("str")).dropna()
    points = points.assign(median=points.groupby("row")["value"].transform("median"))
    points = points.sort_values("median", ascending=False, kind="stable").drop(columns="median")
    figure = Figure(
        "boxes",
        "Every score, with each system's median and a box from quartile to quartile.",
        "boxes",
        points.assign(series=points["row"].map(roles_of(answers))),
        x_label="Score",
        limits=question.limits,
    )
    roles = set(answers["slot_role"].unique()) if "slot_role" in answers else set()
    controls = [words for role, words in CONTROLS.items() if role in roles]
    method = "The systems were scored side by side, as in MUSHRA (ITU-R BS.1534)"
    method += f", together with {listed(controls)}." if controls else "."
    return replace(section, methods=(method, *section.methods)) + Section(figures=(figure,))
