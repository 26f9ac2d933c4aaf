import pandas as pd
import pytest

from soundalike.analysis.listeners.mushra import screening_facts
from soundalike.analysis.listeners.rules import Facts
from soundalike.app.study.exclusions import Exclusions, assess


def reasons(sliders):
    facts = screening_facts(sliders).astype(object)
    records = facts.where(facts.notna(), None).to_dict("index")
    verdicts = {listener: assess(Facts(**record), Exclusions()) for listener, record in records.items()}
    return {listener: verdict.reasons for listener, verdict in verdicts.items() if verdict.reasons}


def panel(role, usual, unusual):
    """Eight listeners score 20 items as `usual`, but for `unusual`: a score by listener and item."""
    rows = [
        (listener, item, role, unusual.get((listener, item), usual))
        for listener in "abcdefgh"
        for item in range(20)
    ]
    return pd.DataFrame(rows, columns=["listener", "item", "slot_role", "score"])


def test_the_screening_drops_the_listeners_that_a_published_test_dropped(shared):
    table = pd.read_csv(shared / "tests" / "mushra_speech_codecs.csv")
    roles = table["system"].map({"Reference": "hidden_reference", "Anchor": "low_anchor"}).fillna("test")
    dropped = reasons(table.assign(slot_role=roles))
    assert dropped == {"L014": ("hidden_reference",), "L021": ("hidden_reference",)}
    assert set(dropped) == set(table.query("kept_by_authors == 0")["listener"])


@pytest.mark.parametrize(("role", "usual", "bad"), [("hidden_reference", 100, 89), ("mid_anchor", 50, 91)])
def test_three_items_in_twenty_are_tolerated_and_a_score_of_ninety_passes(role, usual, bad):
    scores = {("a", item): bad for item in range(3)} | {("b", item): bad for item in range(4, 8)}
    scores |= {("c", item): 90 for item in range(20)}
    assert reasons(panel(role, usual, scores)) == {"b": (role,)}


@pytest.mark.parametrize(("listeners", "dropped"), [("ab", "ab"), ("abc", "")])
def test_an_anchor_that_over_a_quarter_of_the_listeners_put_high_counts_against_nobody(listeners, dropped):
    scores = {(listener, item): 95 for listener in listeners for item in range(5)}
    assert reasons(panel("mid_anchor", 50, scores)) == dict.fromkeys(dropped, ("mid_anchor",))


def test_a_hidden_reference_that_everyone_scores_low_is_not_exempt():
    assert len(reasons(panel("hidden_reference", 80, {}))) == 8
