from zipfile import ZipFile

import pytest

from soundalike.app.study.checking.checks import wording_problems
from soundalike.app.study.folder import StudyFolder
from soundalike.app.study.languages import SHIPPED
from soundalike.app.web.listener.pages import render
from soundalike.app.workspace.publishing import draft_of
from soundalike.app.workspace.settings_file import SettingsFile
from soundalike.app.workspace.starter import Starter, study_templates
from soundalike.app.workspace.study import load_checked
from soundalike.app.workspace.translating import read_catalogues
from soundalike.app.workspace.workspace import Workspace
from soundalike.stimuli.errors import InputError
from support.catalogues import translate
from support.dashboard import Served
from support.inline import command
from support.listening import lab_for
from support.studies import tone_study, tone_table, write_settings

TRIAL = 'msgid "Trial {number} of {total}"\n'


def problems(folder):
    return "\n".join(map(str, Workspace(folder.root).check().problems))


def read(tmp_path, content):
    folder = StudyFolder(tmp_path)
    folder.locale.mkdir()
    folder.catalogue("de").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_catalogues(folder, ["de"]).get("de")


@pytest.mark.parametrize("template", study_templates())
def test_a_template_is_worded_in_every_shipped_language(template):
    settings = SettingsFile("study.yaml", Starter(template, tuple(SHIPPED)).text()).settings
    assert list(wording_problems(settings)) == []
    assert len({settings.blocks[0].instructions[code] for code in SHIPPED}) == len(SHIPPED)


def test_a_new_language_from_init_to_a_copy_and_a_backup(tmp_path):
    tone_table(tmp_path / "tones").to_csv(tmp_path / "table.csv", index=False)
    folder = StudyFolder(tmp_path / "study")
    assert "pt-BR.po" in command(
        "init", folder.root, "--stimuli", tmp_path / "table.csv", "--language", "pt_br"
    )
    assert "of the study's stock wording: “Listening study”" in problems(folder)

    translate(folder, "pt-BR", lambda english: None if english == "Next listener" else f"[pt] {english}")
    assert "lacks 1 translation, so a page that needs one shows English: “Next listener”" in command(
        "check", folder.root
    )
    assert load_checked(folder.root).title == "[pt] Listening study"

    command("init", tmp_path / "copy", "--copy-of", folder.root)
    assert load_checked(tmp_path / "copy").title == "[pt] Listening study"
    command("backup", folder.root, "--out", tmp_path / "backup.zip")
    assert ZipFile(tmp_path / "backup.zip").read("locale/pt-BR.po") == folder.catalogue("pt-BR").read_bytes()


def test_writing_a_catalogue_again_keeps_all_that_it_held(tmp_path):
    folder = tone_study(tmp_path, languages=["es"])
    folder.locale.mkdir()
    held = '# Ask the pilot listeners.\nmsgid "Continue"\nmsgstr "Seguir"\n\nmsgid "Contnue"\nmsgstr "Sí"\n'
    folder.catalogue("es").write_text(held, "utf-8")
    for _ in range(2):
        command("translate", folder.root, "es")
    text = folder.catalogue("es").read_text("utf-8")
    assert text.startswith(held)
    assert (text.count('msgid "Continue"'), text.count('msgid "Practice"')) == (1, 1)
    assert load_checked(folder.root).design.catalogues == {"es": {"Continue": "Seguir"}}
    assert "line 5: no page has “Contnue”" in command("check", folder.root)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TRIAL + 'msgstr "Aufgabe {number}"', "line 1: .* has lost {total}"),
        (TRIAL + 'msgstr "{number} von {total} {Zahl}"', "has {Zahl}, which the English lacks"),
        ('msgid "Yes"\nmsgstr Jawohl', "line 2: this is not a line"),
        ('msgid "Yes"\nmsgstr "Ja\nwohl"', "line 2: this is not a line"),
        ('msgid "Yes"\nmsgid "No"\nmsgstr "Nein"', "line 1: the entry here is damaged"),
        ('msgid "Yes"\nmsgstr "Ja"\nmsgid "Yes"\nmsgstr "Doch"', "line 3: .* differs from the one at line 1"),
        ('msgid "Yes"\nmsgstr "כן"'.encode("cp1255"), "Save it as UTF-8"),
        (b"#" * 1_000_001, "larger than the limit"),
    ],
    ids=range(8),
)
def test_a_faulty_catalogue_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_catalogue_is_read_as_notepad_saves_it_without_its_fuzzy_entries(tmp_path, encoding):
    text = 'msgid "Yes"\r\nmsgstr "Gewiß, 100 % {"  \r\n\r\n#, fuzzy\r\nmsgid "No"\r\nmsgstr "Nein"'
    assert read(tmp_path, text.encode(encoding)) == {"Yes": "Gewiß, 100 % {"}


def test_two_studies_in_one_process_keep_their_own_words(tmp_path):
    pages = []
    for name in ("Vale", "De acuerdo", None):
        folder = tone_study(tmp_path / str(name), languages=["es"])
        translate(folder, "es", {"Try again": name}.get)
        pages.append(render("messages.html", load_checked(folder.root).design, "es"))
    for words, page in zip([">Vale<", ">De acuerdo<", ">Volver a intentarlo<"], pages, strict=True):
        assert [words in each for each in pages] == [each is page for each in pages]


def test_a_listener_finishes_with_the_words_and_the_language_that_they_began_with(tmp_path):
    recruitment = {"mode": "prolific", "codes": {"completed": "DONE", "screened_out": "OUT"}}
    folder = tone_study(tmp_path, languages=["es"], recruitment=recruitment)
    link = {"PROLIFIC_PID": "a" * 24, "SESSION_ID": "b" * 24}
    translate(folder, "es", {"Continue": "Seguir", "Progress": "Avance"}.get)
    with lab_for(folder) as lab:
        browser = Served(lab).browser().client
        browser.get("/", params=link)
        browser.post("/api/consent", params=link, json={"agreed": True, "language": "es", "version": 1})
    folder.catalogue("es").unlink()
    write_settings(folder, languages=["ja"], recruitment=recruitment)
    with lab_for(folder) as lab:
        served = Served(lab)
        page = served.browser().client.get("/", params=link).text
        assert 'aria-label="Avance"' in page
        assert r"Seguir\u003c/button" in page
        assert 'aria-label="進行状況"' in served.browser().client.get("/").text


def test_a_reworded_label_is_put_to_the_experimenter_and_a_new_language_is_not(tmp_path):
    folder = tone_study(tmp_path, languages=["es"])
    with lab_for(folder) as lab:
        lab.finished()

        def changes():
            return [change.summary for change in draft_of(lab.store, load_checked(folder.root)).changes]

        command("translate", folder.root, "es")
        assert not draft_of(lab.store, load_checked(folder.root)).differs
        translate(folder, "es", {"Continue": "Seguir"}.get)
        assert draft_of(lab.store, load_checked(folder.root)).differs
        assert changes() == []
        translate(folder, "es", {"Very similar": "Casi iguales"}.get)
        assert changes() == ["The question similarity: “Muy parecidas” becomes “Casi iguales”."]
        folder.catalogue("es").unlink()
        settings = folder.settings.read_text()
        for languages in ('["es", "ja"]', '["ja"]'):
            folder.settings.write_text(settings.replace('["es"]', languages))
            assert changes() == []
