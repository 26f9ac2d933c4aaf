import re

import pytest
from babel.messages.extract import extract_from_dir

from soundalike.app.study.questions import TYPES
from soundalike.app.study.wording import TEMPLATES, read_catalogue


@pytest.fixture(scope="module")
def chinese():
    return {message.id: message.string for message in read_catalogue("zh") if message.id}


def test_the_catalogue_translates_all_the_wording_and_no_other(chinese):
    pages = extract_from_dir(
        TEMPLATES / "listener",
        [("**.html", "jinja2")],
        {"**.html": {"silent": "false", "extensions": "jinja2.ext.do"}},
    )
    defaults = extract_from_dir(TEMPLATES.parent / "app" / "study", keywords={"stock": None})
    assert {english for _, _, english, *_ in [*pages, *defaults]} == {*chinese}
    assert [english for english, words in chinese.items() if not re.search("[\u4e00-\u9fff]", words)] == []


def test_a_translation_keeps_its_blanks_and_tags(chinese):
    marks = re.compile(r"%(?:\(\w+\)s)?|\{\w+\}|</?\w+>")
    for english, words in chinese.items():
        assert sorted(marks.findall(words)) == sorted(marks.findall(english))


@pytest.mark.parametrize("kind", TYPES.values())
def test_every_question_type_has_its_template(kind):
    assert (TEMPLATES / "listener" / "questions" / kind.template).is_file()
