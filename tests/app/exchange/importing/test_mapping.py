import re
from pathlib import Path

import pytest

from soundalike.app.exchange.formats.yaml_files import parse_yaml
from soundalike.app.exchange.importing import mapping
from soundalike.stimuli.errors import InputError

MANUAL = (Path(__file__).parents[4] / "docs" / "importing.md").read_text(encoding="utf-8")


def parse(text):
    return parse_yaml(text, mapping.ImportMapping, name="mapping.yaml")


def test_the_manual_names_every_key():
    models = (
        mapping.ImportMapping,
        mapping.AnswerCells,
        mapping.MappedQuestion,
        mapping.HeadphoneTest,
        mapping.Demographic,
    )
    assert [key for model in models for key in model.model_fields if f"`{key}`" not in MANUAL] == []


def test_the_manuals_mappings_are_valid():
    examples = [text for text in re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL) if "questions:" in text]
    assert [len(parse(text).questions["similarity"].labels) for text in examples] == [5, 5, 5]


@pytest.mark.parametrize(
    ("question", "answer", "message"),
    [
        ("{scale: [1, 2, 2]}", "question: q", "list each value once"),
        ("{scale: [1, 1.0, 2]}", "question: q", "differ only in spelling"),
        ("{scale: [1, 2], type: text}", "question: q", "exactly one of"),
        ("{scale: [1, 2]}", "question: r", "r is not under `questions`"),
        ("{scale: [1, 2]}", "question: q, scale: [1, 2, 3]", "one value for each"),
        ("{scale: [1, 2]}", "question: q, speakr: a", "Did you mean speaker"),
    ],
)
def test_a_mapping_that_contradicts_itself_is_refused(question, answer, message):
    with pytest.raises(InputError, match=message):
        parse(f"questions: {{q: {question}}}\nanswers: [{{column: Q1, {answer}}}]")
