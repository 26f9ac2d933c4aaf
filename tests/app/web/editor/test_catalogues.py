from soundalike.app.workspace.study import load_settings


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
