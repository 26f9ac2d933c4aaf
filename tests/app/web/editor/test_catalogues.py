from soundalike.app.workspace.study import load_settings
from support.catalogues import translate
from support.studies import write_settings


def test_a_catalogue_is_downloaded_and_comes_back_unless_it_is_faulty(editor):
    assert "Download en.po" in editor.text("/edit/try")
    empty = editor.get("/edit/catalogues/en").text

    def upload(english, words):
        filled = empty.replace(f'msgid "{english}"\nmsgstr ""', f'msgid "{english}"\nmsgstr "{words}"')
        return editor.upload("/edit/catalogues/en", filled, name="mine.po")

    assert upload("Very similar", "Much alike").status_code == 200
    assert "mine.po, line" in upload("Recording {letter}", "Clip").json()["detail"]
    assert "nothing was replaced" in upload("Very similar", "").json()["detail"]
    assert "Much alike" in load_settings(editor.folder).trial_questions[1].scale("en")
    assert "Much alike" in editor.get("/edit/catalogues/en").text
    assert editor.upload("/edit/catalogues/study.yaml", empty, name="mine.po").status_code == 422


def test_editing_one_default_writes_no_english_under_another_language(editor):
    write_settings(editor.folder, rehearsal=False, languages=["de"])
    translate(editor.folder, "de", {"Male": "Männlich", "Is your hearing normal?": "Hören Sie gut?"}.get)
    assert "Hören Sie gut?" in editor.get("/edit/settings").text
    typed = {
        "screening.eligibility.0.prompt:de": "Sind Sie volljährig?",
        "screening.demographics.1.options.0.label:de": "Weiblich",
    }
    editor.post("/edit/settings", shown=editor.folder.settings.read_text("utf-8"), **typed)
    screening = load_settings(editor.folder).screening
    labels = [option.label.given("de") for option in screening.demographics[1].options]
    assert labels == ["Weiblich", "Männlich", None, None]
    assert screening.eligibility[0].prompt["de"] == "Sind Sie volljährig?"
    assert "Hören" not in editor.folder.settings.read_text("utf-8")
