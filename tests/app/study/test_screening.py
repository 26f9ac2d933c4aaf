import pytest
from pydantic import ValidationError

from soundalike.app.study.screening import Screening


def test_stock_criteria_are_named_beside_a_studys_own():
    own = {"name": "musician", "prompt": "Are you a musician?", "accept": ["no"]}
    criteria = Screening(eligibility=["fluent", own, "disorder"]).eligibility
    assert [(each.name, each.accept) for each in criteria] == [
        ("fluent", ("yes",)),
        ("musician", ("no",)),
        ("disorder", ("no",)),
    ]
    with pytest.raises(ValidationError, match="the stock criteria are adult, native_language"):
        Screening(eligibility=["fluency"])
