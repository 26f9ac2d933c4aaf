from typing import get_args

from soundalike.analysis.listeners import funnel
from soundalike.app.study import exclusions, steps
from soundalike.app.web.dashboard import names
from soundalike.app.web.listener import protocol


def test_every_rule_step_and_fault_has_a_name_and_the_rules_keep_their_order():
    assert list(funnel.RULES) == ["withdrawn", *(rule.__name__ for rule in exclusions.RULES), "by_hand"]
    assert list(names.STEPS) == list(get_args(steps.Kind))
    assert set(names.FAULTS) == set(get_args(protocol.Fault))
