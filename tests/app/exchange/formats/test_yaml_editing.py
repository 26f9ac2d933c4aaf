import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from soundalike.app.exchange.formats.yaml_editing import REMOVE, edited, overlaid
from soundalike.stimuli.errors import InputError

TEXT = """\
# About the file.
title: 'As typed'  # shown first
target:  # closes the study
wording:
  consent: |
    One.

    Two.

# About blocks.
blocks:  # in order
  - name: first  # the main one
    questions: [a, b]
  # About the second.
  - name: second
    size: 007
# The end.
"""


@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({("title",): "As typed"}, "", ""),
        ({("title",): "Yes: 很像"}, "'As typed'", '"Yes: 很像"'),
        ({("target",): 40}, "target:", "target: 40"),
        ({("blocks", 0, "questions", 2): "c"}, "[a, b]", "[a, b, c]"),
        ({("blocks", 1, "size"): REMOVE}, "    size: 007\n", ""),
        ({("blocks", 1, "name"): REMOVE}, "name: second\n    size", "size"),
        ({("blocks", 1, "only", "system"): "x"}, "007\n", "007\n    only: {system: x}\n"),
        ({("wording", "consent"): "Three.\n\nFour.\n"}, "One.\n\n    Two.", "Three.\n\n    Four."),
        ({("rehearsal",): True}, "# The end.", "rehearsal: true\n# The end."),
    ],
)
def test_a_change_touches_nothing_but_its_value(changes, old, new):
    assert edited(TEXT, changes, "s") == TEXT.replace(old, new)


def test_items_that_move_take_their_comments_along():
    first, second = yaml.load(TEXT, yaml.BaseLoader)["blocks"]
    moved = edited(TEXT, {("blocks",): [second, first]}, "s")
    assert "# About the second.\n  - name: second\n    size: 007\n  - name: first  # the main one\n" in moved


def test_a_value_that_another_refers_to_is_not_changed_behind_its_back():
    with pytest.raises(InputError, match="Edit the text itself"):
        edited("a: &shared [x]\nb: *shared\n", {("a", 0): "y"}, "s")


def test_an_overlay_merges_dictionaries_and_replaces_lists():
    top = "# Not taken.\nblocks:\n  - name: other  # why\nwording:\n  thanks: Bye  # last\n"
    assert overlaid(TEXT, top, "s").endswith(
        "    Two.\n  thanks: Bye  # last\n\n# About blocks.\nblocks:\n  - name: other  # why\n# The end.\n"
    )


@pytest.mark.parametrize(("text", "kept"), [('{"title": "T", "target": 1}', "title: T\n"), ("{}", "")])
def test_a_file_written_as_json_takes_an_overlay(text, kept):
    assert overlaid(text, "target: 2\n", "s") == f"{kept}target: 2\n"


TEXTS = st.text(st.sampled_from("ab 1:#-'\"\n[{,，|*&\t\xa0"), max_size=8)
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3)
)
KEYS = st.sampled_from(
    [("title",), ("target",), ("wording", "consent"), ("blocks", 0), ("blocks", 1, "name")]
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(KEYS, VALUES), max_size=3))
def test_another_parser_reads_back_whatever_was_saved(changes):
    text, expected = TEXT, yaml.load(TEXT, yaml.BaseLoader)
    for key, value in changes:
        text = edited(text, {key: value}, "s")
        parent = expected
        for step in key[:-1]:
            parent = parent[step]
        parent[key[-1]] = value
    assert yaml.load(text, yaml.BaseLoader) == expected
    assert all(
        remark in text for remark in ("shown first", "closes the", "About blocks", "in order", "The end")
    )
