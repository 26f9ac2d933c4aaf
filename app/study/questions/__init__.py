"""Question types. Each module of this package defines one or two, and is found by being here."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from ..discovery import subclasses_in
from .base import Question

TYPES: dict[str, type[Question]] = {
    kind.model_fields["type"].default: kind
    for kind in subclasses_in(__name__, __path__, Question)
    if not kind.model_fields["type"].is_required()
}


def _of_its_type(given: object) -> object:
    if isinstance(given, str):
        given = {"type": given}
    if not isinstance(given, dict):
        return given
    if (kind := TYPES.get(str(given.get("type")))) is None:
        raise ValueError(f"a question's `type` is one of {', '.join(sorted(TYPES))}")
    return kind.model_validate(given)


AnyQuestion = Annotated[SerializeAsAny[Question], BeforeValidator(_of_its_type)]
"""A question of whichever type it names. A type's name alone stands for its defaults."""
