import pytest

from soundalike.stimuli.errors import InputError
from soundalike.stimuli.file_names import locate
from soundalike.stimuli.folders import label, table_of


def files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def test_a_folder_is_labelled_by_a_pattern(tmp_path):
    files(tmp_path, "口音/007/original/a.1.WAV", "口音/007/X/b.mp3", "口音/007/X/._b.mp3", "notes.txt")
    drafted = table_of(tmp_path, ["{speaker_set}\\{speaker}\\{system}\\{item}.*"]).table
    assert drafted["recording"].tolist() == ["007/X/b", "007/original/a.1"]
    assert set(drafted["speaker_set"]) == {"口音"}


@pytest.mark.parametrize("stray", ["s1/b.wav", "old/s1/X/a.wav", "s1/X/c.mp3"])
def test_audio_that_does_not_fit_is_left_out_only_on_request(tmp_path, stray):
    arguments = files(tmp_path, "s1/X/a.wav", stray), ["{speaker}/{system}/{item}.wav"]
    with pytest.raises(InputError, match=f"{stray} does not fit"):
        table_of(*arguments)
    assert table_of(*arguments, skip_others=True).others == [stray]


def test_the_most_exact_pattern_labels_a_file_and_values_fill_what_its_path_lacks(tmp_path):
    patterns = [
        "{system}/{speaker}.wav; reference=prompt/{speaker}.wav",
        "prompt/{speaker}.wav;system=original; item=prompt; role=enrolment",
    ]
    table = table_of(files(tmp_path, "prompt/bo.wav", "vits/bo.wav"), patterns).table
    assert table[["recording", "role", "reference"]].to_numpy().tolist() == [
        ["bo/original/prompt", "enrolment", ""],
        ["bo/vits/bo", "test", "bo/original/prompt"],
    ]


def test_without_an_item_two_systems_share_the_rest_of_the_name():
    table = label(["bo_a_1.wav", "bo_b_1.wav", "bo_b_2.wav"], ["{speaker}_{system}_*.wav"]).table
    assert table["item"].tolist() == ["bo_1", "bo_1", "bo_2"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{speaker}/{item}.wav", "add .; system=original"),
        ("{speaker}/x.wav; system={model}", "its path has no .model"),
        ("audio/{speaker}/{system}.wav", "No audio is labelled by"),
    ],
)
def test_a_pattern_that_cannot_label_is_refused(pattern, message):
    with pytest.raises(InputError, match=message):
        label(["bo/x.wav"], [pattern])


@pytest.mark.parametrize("typed", ["José", "Jose\u0301", "JOSÉ"])
def test_names_from_a_mac_are_found_however_they_are_typed(tmp_path, typed):
    files(tmp_path, "Jose\u0301/Zoë.WAV")
    assert label(["Jose\u0301/Zoë.WAV"], [typed + "/{speaker}.wav; system=a"]).others == []
    assert locate(tmp_path, [f"{typed}/zoe\u0308.wav"])[0].samefile(tmp_path / "Jose\u0301/Zoë.WAV")


def test_a_name_that_could_be_either_of_two_files_finds_neither(tmp_path):
    if len(list(files(tmp_path, "Ab.wav", "aB.wav").iterdir())) == 1:
        pytest.skip("This file system ignores case.")
    assert not locate(tmp_path, ["ab.wav"])[0].exists()
