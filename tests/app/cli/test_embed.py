import subprocess
import sys
from importlib.util import find_spec

import pandas as pd
import pytest

from soundalike.app.exchange.acoustic_tables import read_distances, read_pair_distances, read_scores
from soundalike.app.exchange.tables import read_table, write_table
from soundalike.stimuli.errors import InputError, UnavailableError
from support.checkpoints import DEMO_AUDIO, needs, write_checkpoint
from support.inline import command
from support.studies import tone_study

DEMO = DEMO_AUDIO.parent


def demo_study(parent, speakers=("s01", "s07"), systems=("original", "alder", "cedar"), **columns):
    table = read_table(DEMO / "stimuli.csv")
    table = table[table["speaker"].isin(speakers) & table["system"].isin(systems)]
    write_table(
        table.assign(file=[str(DEMO / file) for file in table["file"]], **columns), parent / "table.csv"
    )
    command("init", parent / "study", "--stimuli", parent / "table.csv")
    return parent / "study"


@pytest.mark.skipif(find_spec("huggingface_hub"), reason="the speech extra is installed")
def test_without_the_extra_both_commands_say_how_to_install_it(tmp_path):
    folder = tone_study(tmp_path)
    for name in ("embed", "score"):
        with pytest.raises(UnavailableError, match=r'pip install "\.\[speech\]"'):
            command(name, folder.root)
    assert not folder.distances.exists()
    assert not folder.scores.exists()


def test_a_study_that_lacks_what_is_to_be_measured_is_told_so(tmp_path):
    study = demo_study(tmp_path, ["s01"], ["original"], text="")
    with pytest.raises(InputError, match="no speaker has both an original and a clone"):
        command("embed", study)
    with pytest.raises(InputError, match="wer needs the column `text`"):
        command("score", study, "--measure", "wer")
    with pytest.raises(InputError, match="write ACCENT=LABEL"):
        command("score", study, "--accent-label", "Mandarin")


def test_scores_from_elsewhere_are_not_overwritten(tmp_path):
    folder = tone_study(tmp_path)
    folder.scores.write_text("recording,utmos\nmine,4.1\n")
    with pytest.raises(InputError, match="Move it elsewhere"):
        command("score", folder.root)


@pytest.mark.speech
@needs("resemblyzer")
def test_the_demos_distances_are_what_embed_measures(tmp_path):
    study = demo_study(tmp_path)
    command("embed", study, "--encoder", "resemblyzer")
    for read, name, key, columns in (
        (read_distances, "distances.csv", ["speaker", "system"], ["d_oo", "d_oo_disjoint", "d_cc", "d_oc"]),
        (read_pair_distances, "pair_distances.csv", ["stimulus"], ["distance"]),
    ):
        measured, shipped = (read(folder / name).set_index(key)[columns] for folder in (study, DEMO))
        pd.testing.assert_frame_equal(measured, shipped.loc[measured.index], atol=1e-3)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("models") / "first", width=32)


@pytest.mark.speech
@needs("speechbrain")
class TestWithACheckpoint:
    def test_encoders_stand_side_by_side_with_the_users_own_rows(self, tmp_path, encoder):
        study, other = demo_study(tmp_path), write_checkpoint(tmp_path / "second", width=32, seed=1)
        (study / "distances.csv").write_text("speaker,system,d_oo,d_oc\ns01,alder,0.1,0.2\n")
        command("embed", study, "--encoder", encoder, "--encoder", other)
        command("embed", study, "--encoder", encoder, "--max-tokens", 2)
        table = read_distances(study / "distances.csv")
        assert table["encoder"].tolist() == ["unnamed", *["first"] * 4, *["second"] * 4]
        assert table["d_oc"][0] == 0.2
        assert table["clone_tokens"][1] == 2 < table["clone_tokens"][5]
        command("embed", study, "--encoder", other, "--replace")
        assert read_pair_distances(study / "pair_distances.csv")["encoder"].tolist() == ["second"] * 8

    def test_a_second_run_does_not_even_import_torch(self, tmp_path, encoder):
        arguments = ["embed", str(demo_study(tmp_path)), "--encoder", str(encoder)]
        command(*arguments)
        script = "import sys; sys.modules['torch'] = None; from soundalike.app.cli.main import main; main()"
        assert subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True).returncode == 0

    def test_speakers_with_too_few_tokens_are_named_with_the_remedy(self, tmp_path, encoder):
        study = demo_study(tmp_path)
        with pytest.raises(InputError, match=r"(?s)Speaker s07: the originals give no token.*--join"):
            command("embed", study, "--encoder", encoder, "--token-seconds", 9)
        command("embed", study, "--encoder", encoder, "--token-seconds", 9, "--join")
        stimuli = read_table(study / "stimuli.csv")
        write_table(
            stimuli[(stimuli["speaker"] != "s07") | (stimuli["system"] != "original")], study / "stimuli.csv"
        )
        assert "Speaker s07: the originals give no token" in command("embed", study, "--encoder", encoder)
        assert read_distances(study / "distances.csv")["d_oc"].isna().tolist() == [False, False, True, True]

    def test_scores_accumulate_survive_a_missing_model_and_go_when_the_audio_changes(self, tmp_path, encoder):
        study = demo_study(tmp_path, accent="English", text="")
        with pytest.raises(UnavailableError, match=r"Not measured: utmos.*no utmos_state_dict"):
            command(
                "score",
                study,
                "--measure=utmos",
                "--utmos-model",
                tmp_path,
                "--measure=similarity",
                "--encoder",
                encoder,
            )
        accent = ("score", study, "--measure=accent", "--accent-model", encoder)
        write_table(read_table(study / "scores.csv").assign(nisqa="3.5"), study / "scores.csv")
        command(*accent)
        scores = read_scores(study / "scores.csv")
        assert (scores["nisqa"] == 3.5).all()
        assert scores["speaker_similarity"].isna().tolist() == (scores["system"] == "original").tolist()
        assert scores["accent_probability"].between(0, 1).all()
        write_table(read_table(study / "stimuli.csv")[:-1], study / "stimuli.csv")
        with pytest.raises(InputError, match="columns of your own that cannot be computed again: nisqa"):
            command(*accent)
        write_table(read_table(study / "scores.csv").drop(columns="nisqa"), study / "scores.csv")
        assert "earlier scores were removed: speaker_similarity" in command(*accent)
        assert "speaker_similarity" not in read_scores(study / "scores.csv")

    def test_accent_classifiers_stand_side_by_side_and_a_mix_keeps_each_accent(self, tmp_path, encoder):
        labels = {"accent": ["English", "English", "Hindi", "Hindi", "English+Hindi", "English+Hindi"]}
        study = demo_study(tmp_path, ["s01"], **labels, alpha="", alpha_English="0.3", alpha_Hindi="0.7")
        second = write_checkpoint(tmp_path / "second", width=32, seed=1)
        command("score", study, "--measure=accent", "--accent-model", encoder)
        before = read_scores(study / "scores.csv")["accent_probability"]
        assert before.isna().tolist() == [False] * 4 + [True] * 2
        assert "are by first" in command("score", study, "--measure=accent", "--accent-model", second)
        assert read_scores(study / "scores.csv")["accent_probability"].equals(before)

        rows = pd.read_csv(study / "accent_scores.csv")
        assert rows.groupby(["classifier", "accent"]).size().to_dict() == {
            (classifier, accent): 6 for classifier in ("first", "second") for accent in ("English", "Hindi")
        }
        assert rows["probability"].nunique() == len(rows)
        assert set(rows.dropna(subset="alpha")[["accent", "alpha"]].itertuples(index=False)) == {
            ("English", 0.3),
            ("Hindi", 0.7),
        }
