import pandas as pd
import pytest

from soundalike.stimuli.cloning.prompts import Prompt, own_sentences, shared_sentences
from soundalike.stimuli.errors import InputError

ORIGINALS = pd.DataFrame(
    [
        ("a/1", "a", "1", "Good morning!", "test"),
        ("a/p", "a", "p", "Try this.", "practice"),
        ("a/e", "a", "e", "", "enrolment"),
        ("b/2", "b", "2", "Good night.", "test"),
    ],
    columns=["recording", "speaker", "item", "text", "role"],
)


def table(*rows):
    return pd.DataFrame(rows, columns=["item", "text"], index=range(2, len(rows) + 2))


def test_by_default_clones_say_what_their_originals_say():
    assert own_sentences(ORIGINALS) == [
        Prompt("a", "1", "Good morning!"),
        Prompt("a", "p", "Try this.", "practice"),
        Prompt("b", "2", "Good night."),
    ]


def test_an_original_without_a_text_is_not_silently_left_uncloned():
    with pytest.raises(InputError, match="no sentence for b/2"):
        own_sentences(ORIGINALS.replace({"Good night.": ""}))


def test_a_table_gives_every_speaker_the_same_sentences():
    prompts = shared_sentences(ORIGINALS, table(("1", "good morning"), ("p", "Try this.")), "p.csv")
    assert [(prompt.speaker, prompt.item, prompt.role) for prompt in prompts] == [
        ("a", "1", "test"),
        ("a", "p", "practice"),
        ("b", "1", "test"),
        ("b", "p", "practice"),
    ]


def test_every_bad_row_is_named():
    with pytest.raises(InputError) as error:
        shared_sentences(
            ORIGINALS, table(("1", "Other words."), ("x", ""), ("y", "A."), ("Y", "B.")), "p.csv"
        )
    assert [str(problem).split(":")[0] for problem in error.value.problems] == [
        f"p.csv, row {n}" for n in (2, 3, 5)
    ]
