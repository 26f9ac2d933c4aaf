import html
import re

import pytest

from soundalike.app.study.questions import TYPES
from soundalike.app.study.questions.base import Question
from soundalike.app.study.wording import Text
from soundalike.app.web.editor.changes import text_after
from soundalike.app.web.editor.controls import controls_of
from soundalike.app.workspace.settings_file import SettingsFile
from soundalike.app.workspace.starter import Starter, study_templates
from soundalike.app.workspace.study import load_settings
from soundalike.app.workspace.workspace import Workspace
from support.dashboard import text_of
from support.studies import tone_table


def save(editor, typed=(), *, shown=None, **more):
    shown = shown or editor.folder.settings.read_text("utf-8")
    return editor.post("/edit/settings", shown=shown.replace("\n", "\r\n"), **dict(typed), **more)


def beside(page, name):
    notes = re.search(rf'id="{re.escape(name)}-notes">(.*?)</div>', page.text, re.DOTALL)[1]
    return html.unescape(notes)


def test_saving_changes_only_the_lines_that_were_edited(editor):
    before = editor.folder.settings.read_text("utf-8").splitlines()
    typed = {"recruitment.target": "60", "blocks.0.practice": "1", "exclusions.attention": "flag"}
    assert save(editor, typed).status_code == 303
    after = editor.folder.settings.read_text("utf-8").splitlines()
    assert [new for old, new in zip(before, after, strict=True) if old != new] == [
        "  attention: flag",
        "  target: 60  # the study closes to newcomers at this many retained listeners",
    ]


def test_what_the_file_left_to_defaults_can_be_edited(editor):
    words = 'Is "it": {loud}?\n\n# <b>Yes</b>'
    typed = {
        "wording.consent:en": words,
        "screening.eligibility.0.prompt:en": "Are you 21 or older?",
        "screening.demographics.1.options.0.label:en": "Woman",
        "screening.headphone_tests": ["", "huggins", "antiphase"],
        "blocks.0.questions.1.labels:en": "No\r\n\r\n007\r\nYes",
        "blocks.0.only": "{system: [alder]}",
    }
    before = load_settings(editor.folder)
    assert save(editor, typed).status_code == 303
    settings = load_settings(editor.folder)
    assert settings.wording.consent["en"] == words
    assert settings.screening.eligibility[0].prompt["en"] == "Are you 21 or older?"
    assert settings.screening.eligibility[1:] == before.screening.eligibility[1:]
    assert [option.label["en"] for option in settings.screening.demographics[1].options[:2]] == [
        "Woman",
        "Male",
    ]
    assert settings.screening.headphone_tests == ("huggins", "antiphase")
    assert [label["en"] for label in settings.blocks[0].questions[1].labels] == ["No", "007", "Yes"]
    assert settings.blocks[0].only == {"system": ("alder",)}


def test_a_problem_stands_beside_its_field_and_the_typing_stays(editor, tmp_path):
    before = editor.folder.settings.read_bytes()
    page = save(editor, {"blocks.0.practice": "many", "title:en": "Typed <b>title</b>"})
    assert (page.status_code, editor.folder.settings.read_bytes()) == (422, before)
    assert "caution" in beside(page, "blocks.0.practice")
    assert "Typed &lt;b&gt;title&lt;/b&gt;</textarea>" in page.text

    Workspace(editor.folder.root).add_recordings(tone_table(tmp_path / "tones"))
    assert re.search(r"About \d+ minutes", editor.text("/edit/settings"))
    save(editor, {"blocks.0.per_listener": "9"})
    assert "only 4 stimuli" in beside(editor.get("/edit/settings"), "blocks.0.per_listener")


def test_an_edit_made_meanwhile_is_shown_and_never_overwritten(editor):
    shown = editor.folder.settings.read_text("utf-8")
    editor.folder.settings.write_text(theirs := shown.replace("practice: 1", "practice: 2"), "utf-8")
    for page in (
        save(editor, {"recruitment.target": "61", "blocks.0.practice": "1"}, shown=shown),
        editor.post("/edit/settings/text", shown=shown, text=shown + "# mine, 61\n"),
    ):
        assert (page.status_code, editor.folder.settings.read_text("utf-8")) == (409, theirs)
        assert "+ practice: 2" in text_of(page)
        assert re.search(r'value="61"|mine, 61', page.text)


def test_a_file_that_is_broken_by_hand_can_be_mended_as_text(editor):
    good = editor.folder.settings.read_text("utf-8")
    editor.folder.settings.write_text(broken := good + "blocs: [", "utf-8")
    page = editor.text("/edit/settings")
    assert "Put this right" in page
    assert str(editor.folder.root) not in page
    editor.do("/edit/settings/text", shown=broken, text=good)
    assert load_settings(editor.folder).blocks


@pytest.mark.parametrize("template", study_templates())
def test_another_test_keeps_the_consent_and_becomes_what_init_would_make(editor, template):
    save(editor, {"wording.consent:en": "Our own."})
    for name in ("accent", template):
        editor.do("/edit/test", template=name, revision=SettingsFile.read(editor.folder).revision)
    settings, fresh = load_settings(editor.folder), SettingsFile("", Starter(template).text()).settings
    assert settings.wording.consent["en"] == "Our own."
    assert settings.model_dump(exclude={"wording"}) == fresh.model_dump(exclude={"wording"})
    assert f"editor/tests/{template}.svg" in editor.get("/edit/test").text
    assert editor.get("/edit/settings").status_code == 200


@pytest.mark.parametrize("languages", [("en",), ("zh", "en")])
def test_every_button_leaves_valid_settings(languages):
    file = SettingsFile("study.yaml", Starter("accent", languages).text())
    for kind in TYPES:
        after = SettingsFile("", text_after(file, {"new:blocks.0.questions": kind}, "add:blocks.0.questions"))
        assert after.settings.blocks[0].questions[-1].type == kind
        assert len({question.name for question in after.settings.trial_questions}) == 4
    for control in controls_of(file.settings).walk():
        if control.kind == "list":
            after = SettingsFile(
                "", text_after(file, {f"new:{control.name}": "choice"}, f"add:{control.name}")
            )
            (grown,) = (each for each in controls_of(after.settings).walk() if each.key == control.key)
            assert len(grown.children) == len(control.children) + 1, control.name
    for action in ("up:blocks.0.questions.2", "remove:blocks.0.questions.0", "remove:screening.headphones"):
        file = SettingsFile("", text_after(file, {}, action))
    assert [question.name for question in file.settings.trial_questions] == ["naturalness", "accent_strength"]
    assert file.settings.screening.headphones is None
    assert SettingsFile("", text_after(file, {}, "add:screening.headphones")).settings.screening.headphones


def test_a_new_question_type_appears_by_itself(editor, monkeypatch):
    class SpeakerAge(Question):
        type: str = "speaker_age"
        prompt: Text = Text(en="How old is the speaker?")
        oldest: int = 99
        analysis = "numeric"

    monkeypatch.setitem(TYPES, "speaker_age", SpeakerAge)
    assert "Speaker age" in editor.text("/edit/settings")
    save(editor, {"new:blocks.0.questions": "speaker_age"}, action="add:blocks.0.questions")
    assert "Oldest" in editor.text("/edit/settings")
    save(editor, {"blocks.0.questions.2.oldest": "80"})
    assert load_settings(editor.folder).blocks[0].questions[2].oldest == 80
