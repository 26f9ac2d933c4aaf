import re

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from soundalike.app.study.catalogues import LOCALE, stock_wording
from soundalike.app.study.languages import SHIPPED
from soundalike.app.study.wording import TEMPLATES


@pytest.fixture(scope="module")
def english():
    pages = extract_from_dir(
        TEMPLATES / "listener",
        [("**.html", "jinja2")],
        {"**.html": {"silent": "false", "extensions": "jinja2.ext.do"}},
    )
    defaults = extract_from_dir(TEMPLATES.parent / "app" / "study", keywords={"stock": None})
    return {words for _, _, words, *_ in [*pages, *defaults]}


def test_translators_are_given_all_the_wording(english):
    assert set(stock_wording()) == english


@pytest.mark.parametrize("language", sorted(SHIPPED.keys() - {"en"}))
def test_a_shipped_catalogue_translates_all_the_wording_and_keeps_its_blanks(language, english):
    with (LOCALE / f"{language}.po").open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    translations = {message.id: message.string for message in catalogue if message.id}
    assert "Model-written" in catalogue.header_comment
    assert set(translations) == english
    assert {source for source, words in translations.items() if words in ("", source)} <= {"No", "Hindi"}
    marks = re.compile(r"\{\w+\}|[{}<>%]|\n\n")
    for source, words in translations.items():
        assert sorted(marks.findall(words)) == sorted(marks.findall(source)), source
