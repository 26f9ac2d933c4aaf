import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from soundalike.app.exchange.formats.yaml_files import parse_yaml, read_yaml
from soundalike.stimuli.errors import InputError


class Block(BaseModel, extra="forbid"):
    name: str
    repeats: int = 1


class Settings(BaseModel, extra="forbid"):
    labels: list[str] = []
    shuffle: bool = True
    blocks: list[Block] = []


def problems(text):
    with pytest.raises(InputError) as caught:
        parse_yaml(text, Settings, name="study.yaml")
    return tuple(map(str, caught.value.problems))


def test_text_stays_as_it_was_typed():
    settings = parse_yaml("labels: [no, 007, 1.10, 2025-01-01, 12:30]\nshuffle: no", Settings, name="s")
    assert settings == Settings(labels=["no", "007", "1.10", "2025-01-01", "12:30"], shuffle=False)


def test_every_problem_is_listed_by_line_and_key():
    assert problems("shuffle: maybe\nblocks:\n  - name: a\n    repeat: 2\n  - repeats: 2\nlabels:\n") == (
        "study.yaml, line 6, labels: has no value. Give one, or remove the key.",
        "study.yaml, line 1, shuffle: should be true or false, not 'maybe'.",
        "study.yaml, line 4, blocks[1].repeat: unknown key. Did you mean repeats?",
        "study.yaml, line 5, blocks[2].name: the key name is missing. Add it.",
    )


def test_a_problem_carries_the_key_of_its_field():
    with pytest.raises(InputError) as caught:
        parse_yaml("blocks:\n  - name: a\n  - name: b\n    repeats: x", Settings, name="study.yaml")
    [problem] = caught.value.problems
    assert (problem.file, problem.key, problem.line) == ("study.yaml", ("blocks", 1, "repeats"), 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shuffle: true\nshuffle: false", "line 2, shuffle: already on line 1"),
        ("blocks:\n\t- name: a", "line 2: not valid YAML"),
        ("labels: []\n---\nshuffle: no", "line 3: a second document"),
        ("labels: !!python/object/apply:print [hello]", "line 1: the tag"),
        ("labels: &a [*a]", "refers to nothing above"),
        ("labels: " + "[" * 50_000, "nested more deeply"),
        ("k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60)), "expands past"),
    ],
    ids=range(7),
)
def test_a_doubtful_or_oversized_document_is_refused(text, message):
    assert message in problems(text)[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_saved_on_windows_reads_alike(tmp_path, encoding):
    (tmp_path / "s.yaml").write_bytes("labels:\r\n  - 非常像\r\n".encode(encoding))
    assert read_yaml(tmp_path / "s.yaml", Settings).labels == ["非常像"]


def test_spaces_pasted_from_a_web_page_still_indent():
    assert parse_yaml("blocks:\n\xa0\xa0-\xa0name:\u3000a", Settings, name="s").blocks == [Block(name="a")]


def test_escapes_give_only_text_that_can_be_stored():
    settings = parse_yaml(r'labels: ["\ud83c\udfa7", "a\0", "\ud800"]', Settings, name="s")
    assert settings.labels == ["🎧", "a", "\ufffd"]


PIECES = [
    "labels",
    "blocks",
    "name",
    ": ",
    "- ",
    "\n",
    "  ",
    "&a ",
    "*a",
    "? ",
    "!",
    "%",
    "---",
    *"[]{},|>'\"\\#\0",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_settings_or_a_message(text):
    try:
        result = parse_yaml(text, Settings, name="study.yaml")
    except InputError as error:
        result = str(error)
    assert isinstance(result, Settings) or result.startswith("study.yaml")


def test_a_chinese_comma_in_a_list_is_not_taken_for_part_of_one_item():
    assert "line 2: 北方，南方 has a Chinese comma" in problems("shuffle: no\nlabels: [其他, 北方，南方]")[0]
    for meant in ('labels: ["是，戴着"]', "labels:\n  - 是，戴着"):
        assert parse_yaml(meant, Settings, name="s").labels == ["是，戴着"]
