import json
from dataclasses import replace

import pytest

from soundalike.analysis.inference.terms import reference_problem, term_problem
from soundalike.analysis.pipeline import analyse
from soundalike.app.exchange.analysis_inputs import read_inputs
from support.command import run
from support.studies import NO_SCREENING, tone_study


@pytest.mark.parametrize(
    ("term", "words"),
    [("speaker", "random effect"), ("rating", "part of the answer"), ("Dialekt", "Did you mean dialect?")],
)
def test_a_term_that_is_refused_gets_its_reason(term, words):
    assert words in term_problem(term, ["speaker", "rating", "dialect"])


def test_a_column_and_a_level_that_exist_are_allowed():
    assert term_problem("dialect", ["dialect"]) is None
    assert reference_problem("system", "alder", ["alder", ""]) is None
    assert reference_problem("system", "", ["alder", ""]).endswith("Choose from alder.")


def test_a_setting_that_the_answers_do_not_bear_out_costs_a_note_and_not_the_report(tmp_path):
    folder = tone_study(tmp_path, screening=NO_SCREENING)
    run("simulate", folder.root, "--listeners", 3)
    settings = json.loads(folder.settings.read_text("utf-8"))
    settings["analysis"] = {"terms": ["speaker"], "reference_system": "absent"}
    folder.settings.write_text(json.dumps(settings), "utf-8")
    report = analyse(replace(read_inputs(folder.root), listeners=None))
    assert "similarity" in [section.name for section in report.sections]
    assert sum(note.startswith("study.yaml, analysis.") for note in report.notes) == 2
