import csv
import io
import json

import pytest

from soundalike.app.exchange.importing.convert import import_dataset
from soundalike.stimuli.errors import InputError

WIDE = "order,clip1,clip2,r1,r2\n1,a,b,1,2\n2,c,d,2,1\n"


def mapping(**entry):
    return json.dumps({"questions": {"q": {"scale": [1, 2]}}, "answers": [{"question": "q", **entry}]})


def survey(headings, *rows):
    """A Qualtrics export with these columns and headings."""
    text = io.StringIO()
    ids = [json.dumps({"ImportId": f"QID{number}"}) for number in range(len(headings) + 1)]
    body = [[f"R_{number}", *row] for number, row in enumerate(rows)]
    csv.writer(text).writerows([["ResponseId", *headings], ["Response ID", *headings.values()], ids, *body])
    return text.getvalue()


@pytest.mark.parametrize(("template", "stimuli"), [("{clip{n}}", "abcd"), ("{clip{order}}", "aadd")])
def test_a_name_inside_a_name_is_looked_up(imported, template, stimuli):
    trials = imported("table", WIDE, mapping(column="r{n}", stimulus=template)).trials
    assert trials["stimulus"].tolist() == list(stimuli)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{clip1", "brace without"),
        ("{}", "brace without"),
        ("{clip{m}}", "no column m"),
        ("{x}", "no column x"),
    ],
)
def test_a_template_that_cannot_be_resolved_is_refused(imported, template, message):
    with pytest.raises(InputError, match=message):
        imported("table", WIDE, mapping(column="r{n}", stimulus=template))


@pytest.mark.parametrize("piped", ["${e://Field/clip}", "[Field-clip]"])
def test_a_field_that_qualtrics_piped_into_a_heading_is_looked_up_or_refused(imported, piped):
    entry = mapping(column="Q1", heading="Rate {stimulus}")
    trials = imported("qualtrics", survey({"Q1": f"Rate {piped}", "clip": "clip"}, "1a", "2b"), entry).trials
    assert trials["stimulus"].tolist() == ["a", "b"]
    with pytest.raises(InputError, match="never filled in"):
        imported("qualtrics", survey({"Q1": f"Rate {piped}"}, "1", "2"), entry)


def test_loops_that_are_headed_as_practice_are_drafted_as_practice(tmp_path, imported, drafted):
    headings = {f"{n}_Q1": f"w{n} - Practice: how natural is it?" for n in (1, 2)}
    headings |= {f"{n}_Q2": f"{clip} - How natural is it?" for n, clip in enumerate(("warm-up", "x", "y"), 1)}
    (tmp_path / "in.csv").write_text(survey(headings, "12121", "21212"), newline="")
    trials = imported("qualtrics", tmp_path / "in.csv", drafted("qualtrics", tmp_path / "in.csv")).trials
    assert trials["kind"].value_counts().to_dict() == {"practice": 6, "test": 4}
    assert set(trials["stimulus"][trials["kind"] == "test"]) == {"x", "y"}


def test_a_column_that_a_pattern_narrowly_misses_is_named(tmp_path):
    (tmp_path / "in.csv").write_text("age,sim_s1_A,sim_s2_A,sim_s1_B,sim_s2-B\n30,1,2,1,2\n")
    (tmp_path / "m.yaml").write_text(mapping(column="sim_{speaker}_{system}"))
    _, notes = import_dataset("table", [tmp_path / "in.csv"], tmp_path / "m.yaml")
    assert any("narrowly misses sim_s2-B." in note for note in notes)
