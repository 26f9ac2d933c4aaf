"""`soundalike accent`, on a tiny XTTS with random weights."""

import json
from importlib.util import find_spec

import pandas as pd
import pytest

from soundalike.stimuli.errors import InputError, UnavailableError
from support.browser import chromium, new_page  # noqa: F401
from support.inline import command, rows_of, trials_of_one_listener
from support.xtts import save_clips, save_xtts

needs_extra = pytest.mark.skipif(not find_spec("TTS"), reason="the accent extra is not installed")


def train(folder, accent, *options, model="model"):
    corpus = ("accent", "train", folder / "kept.csv", "--speech-language", "es", "--learning-rate", 0.002)
    vector = ("--model", folder / model, "--accent", accent, "--out", folder / f"{accent}.safetensors")
    return command(*corpus, *vector, "--batch-size", 2, *options)


def speak(folder, study, *accents, alpha, model="model", options=()):
    vectors = [part for accent in accents for part in ("--vector", folder / f"{accent}.safetensors")]
    return command("accent", "speak", study, "--model", folder / model, *vectors, "--alpha", alpha, *options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A model, a prepared corpus and two vectors."""
    folder = tmp_path_factory.mktemp("accent")
    save_xtts(folder / "model")
    save_clips(folder / "corpus", speaker_set="accented")
    limits = ("--min-seconds", 1.18, "--min-dnsmos", 1)
    shown = command("accent", "prepare", folder / "corpus/clips.csv", "--out", folder / "kept.csv", *limits)
    assert "2 are under 1.18 s" in shown
    train(folder, "Spanish", "--steps", 3)
    train(folder, "British", "--steps", 3, "--seed", 1)
    (folder / "voices.csv").write_text("file,speaker,system,item,role\ncorpus/0.wav,ana,original,a,enrolment")
    (folder / "prompts.csv").write_text("item,text\nhello,Hello there.\n")
    return folder


@pytest.fixture(scope="module")
def study(folder):
    study = folder / "study"
    command("init", study, "--template", "accent")
    options = ("--stimuli", folder / "voices.csv", "--prompts", folder / "prompts.csv", "--base", "American")
    speak(folder, study, "Spanish", alpha="0,1", options=options)
    speak(folder, study, "Spanish", "British", alpha="0,0.25+0.75")
    return study


@pytest.mark.accent
@needs_extra
class TestWithTheExtra:
    def test_prepare_scores_clips_with_dnsmos(self, folder):
        kept = pd.read_csv(folder / "kept.csv")
        assert kept["file"].tolist() == ["corpus/2.wav", "corpus/3.wav"]
        assert kept["dnsmos"].between(2, 5).all()

    def test_recordings_become_a_study_that_check_accepts(self, folder, study):
        command("check", study)
        rows = rows_of(study).query("system != 'original'").set_index("system")
        assert rows[["accent", "alpha", "alpha_Spanish", "alpha_British"]].apply(tuple, axis=1).to_dict() == {
            "American": ("American", "0", "0", ""),
            "Spanish_1": ("Spanish", "1", "1", ""),
            "Spanish_0.25+British_0.75": ("Spanish+British", "", "0.25", "0.75"),
        }
        assert len({(study / file).read_bytes() for file in rows["file"]}) == 3
        mix = json.loads(rows["settings"].iloc[-1])["vectors"]
        assert {accent: part["alpha"] for accent, part in mix.items()} == {"Spanish": 0.25, "British": 0.75}
        assert set(rows["reference"]) == {"ana/original/enrolment-segment"}
        assert str(folder) not in (study / "stimuli.csv").read_text()
        assert "Spanish_1: 0 added" in speak(folder, study, "Spanish", alpha="1")
        with pytest.raises(InputError, match="already has the base model's speech, as the system American"):
            speak(folder, study, "Spanish", alpha="1", options=("--base", "General"))

    def test_a_browser_can_take_the_study_and_alpha_reaches_the_export(self, study, new_page):  # noqa: F811
        trials = trials_of_one_listener(study, new_page())
        named = trials.query("question == 'accent_identification'")
        assert dict(zip(named["alpha"], named["expected"], strict=True)) == {
            "0": "American",
            "1": "Spanish",
            "": "",
        }

    def test_training_resumes_and_a_changed_vector_cannot_join_its_old_system(self, folder, study):
        assert "Resuming after step 3" in train(folder, "British", "--steps", 4, "--seed", 1)
        with pytest.raises(InputError, match="recordings have the settings"):
            speak(folder, study, "Spanish", "British", alpha="0.25+0.75")

    def test_a_vector_from_another_base_and_unspeakable_prompts_are_refused(self, folder, study):
        save_xtts(folder / "other", seed=1)
        (folder / "bad.csv").write_text(f"item,text\nsnow,A ☃.\nlong,{'word ' * 60}\n", "utf-8")
        with pytest.raises(InputError, match=r"(?s)trained on another model.*lacks: ☃.*250 characters"):
            speak(
                folder,
                study,
                "Spanish",
                alpha="0.5",
                model="other",
                options=("--prompts", folder / "bad.csv"),
            )


def test_a_finished_vector_is_never_overwritten(tmp_path):
    (tmp_path / "Hindi.safetensors").write_text("weeks of work")
    with pytest.raises(InputError, match="be new"):
        train(tmp_path, "Hindi")


@pytest.mark.skipif(bool(find_spec("torch")), reason="torch is installed")
def test_without_the_extra_the_remedy_is_named(tmp_path):
    save_clips(tmp_path, speaker_set="standard")
    (tmp_path / "clips.csv").rename(tmp_path / "kept.csv")
    with pytest.raises(UnavailableError, match=r'pip install "\.\[accent\]"'):
        train(tmp_path, "Hindi")
