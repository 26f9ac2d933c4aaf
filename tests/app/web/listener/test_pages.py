import pytest

from soundalike.app.study.questions import TYPES
from soundalike.app.study.wording import TEMPLATES


@pytest.mark.parametrize("kind", TYPES.values())
def test_every_question_type_has_its_template(kind):
    assert (TEMPLATES / "listener" / "questions" / kind.template).is_file()
