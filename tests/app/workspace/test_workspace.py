import pytest
import soundfile

from soundalike.app.exchange.formats.yaml_editing import REMOVE
from soundalike.app.workspace import starter
from soundalike.app.workspace.settings_file import EditedMeanwhileError, SettingsFile
from soundalike.app.workspace.starter import Starter, study_templates
from soundalike.app.workspace.workspace import Workspace
from soundalike.stimuli.errors import InputError
from soundalike.stimuli.folders import table_of
from support.studies import tone_study, tone_table
from support.tones import write_tone

PER_LISTENER = ("blocks", 0, "per_listener")


@pytest.fixture
def workspace(tmp_path):
    folder = tone_study(tmp_path)
    folder.settings.write_text(Starter(rehearsal=True).text(), "utf-8")
    return Workspace(folder.root)


@pytest.mark.parametrize("template", study_templates())
def test_every_template_gives_valid_settings_and_has_its_sentence(template):
    assert SettingsFile("study.yaml", Starter(template, ("zh", "en")).text()).settings.blocks
    assert study_templates()[template].endswith(".")


def test_saving_changes_only_what_was_asked(workspace):
    before = workspace.read_settings()
    changes = {PER_LISTENER: 2, ("recruitment", "target"): 40, ("blocks", 0, "practice"): REMOVE}
    workspace.save_settings(changes, revision=before.revision)
    expected = before.text.replace("per_listener: all", "per_listener: 2").replace("target:", "target: 40")
    assert workspace.folder.settings.read_text("utf-8") == expected.replace("    practice: 1\n", "")


def test_an_edit_made_meanwhile_is_not_overwritten(workspace):
    opened = workspace.read_settings()
    workspace.folder.settings.write_text(opened.text + "# A colleague's note.\n", "utf-8")
    with pytest.raises(EditedMeanwhileError):
        workspace.save_settings({PER_LISTENER: 2}, revision=opened.revision)
    with pytest.raises(EditedMeanwhileError):
        workspace.save_settings_text(opened.text, revision=opened.revision)
    assert workspace.read_settings().text == opened.text + "# A colleague's note.\n"


def test_problems_name_their_field_whether_saving_or_checking_finds_them(workspace):
    opened = workspace.read_settings()
    with pytest.raises(InputError) as caught:
        workspace.save_settings({PER_LISTENER: "many"}, revision=opened.revision)
    assert [problem.key for problem in caught.value.problems] == [PER_LISTENER]
    assert workspace.read_settings() == opened
    assert workspace.check().study
    saved = workspace.save_settings({("analysis", "reference_set"): "nobody"}, revision=opened.revision)
    [problem] = workspace.check().problems
    assert problem.key == ("analysis", "reference_set")
    assert saved.text.splitlines()[problem.line - 1] == "  reference_set: nobody"


@pytest.mark.parametrize(("rates", "chosen"), [((16000, 22050), 22050), ((24000, 96000), 48000)])
def test_an_open_rate_becomes_the_highest_of_the_first_recordings(tmp_path, rates, chosen):
    for system, rate in zip(("original", "alder"), rates, strict=True):
        write_tone(tmp_path / "in" / system / "bo.wav", rate=rate)
    workspace = Workspace(tmp_path / "study")
    workspace.create(Starter(changes={("audio", "sample_rate"): "highest"}))
    added = workspace.add_recordings(table_of(tmp_path / "in", ["{system}/{speaker}.wav"]).table)
    assert {soundfile.info(path).samplerate for path in added.recordings["path"]} == {chosen}
    assert workspace.check().study.settings.audio.sample_rate == chosen
    assert any("above 24 kHz" in note for note in added.notes) == (max(rates) > chosen)


def test_git_ignores_the_secret_before_the_slow_work_begins(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(starter, "add_to_study", lambda folder, *_: seen.extend(folder.root.iterdir()))
    Workspace(tmp_path / "study").create(Starter(), tone_table(tmp_path / "tones"))
    assert tmp_path / "study" / ".gitignore" in seen
