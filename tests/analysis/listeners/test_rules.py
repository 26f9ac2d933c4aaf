import pytest
from pydantic import ValidationError

from soundalike.analysis.listeners.rules import Facts
from soundalike.app.study.exclusions import Exclusions, Verdict, assess


def test_nothing_known_fails_no_rule():
    assert assess(Facts(), Exclusions()) == Verdict((), (), screen_out=False)


@pytest.mark.parametrize(
    ("items", "failures", "limit", "fails"),
    [(3, 0, 1, False), (3, 1, 1, True), (3, 1, 2, False), (3, 2, 2, True), (1, 1, 2, True), (0, 0, 1, False)],
)
def test_gold_items_exclude_at_their_limit_or_when_all_are_failed(items, failures, limit, fails):
    verdict = assess(Facts(gold_items=items, gold_failures=failures), Exclusions(gold_failures=limit))
    assert verdict.included is not fails


def test_a_forgiven_rule_neither_excludes_nor_screens_out_and_hides_no_other():
    facts = Facts(finished=False, eligible=False, fast_run=True, same_address=True)
    assert assess(facts, Exclusions()) == Verdict(("ineligible", "timing"), ("shared_address",), True)
    assert assess(facts, Exclusions(), ["ineligible"]) == Verdict(
        ("incomplete", "timing"), ("shared_address",), False
    )


@pytest.mark.parametrize("setting", [{"incomplete": "flag"}, {"timing": "ignore"}, {"skipped_share": "nan"}])
def test_a_fixed_rule_an_unknown_action_and_an_impossible_limit_are_refused(setting):
    with pytest.raises(ValidationError):
        Exclusions(**setting)
