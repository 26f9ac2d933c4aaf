from typing import get_args

from soundalike.app.study.runs import steps
from soundalike.app.web.dashboard import names
from soundalike.app.web.listener import protocol


def test_every_step_and_fault_has_a_name():
    assert list(names.STEPS) == list(get_args(steps.Kind))
    assert set(names.FAULTS) == set(get_args(protocol.Fault))
