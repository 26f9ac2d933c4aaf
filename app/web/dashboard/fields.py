"""What forms and addresses may hold."""

import re
from typing import Annotated

from fastapi import Path
from pydantic import AfterValidator, Field

from ....stimuli.errors import InputError


def one_line(text: str) -> str:
    """Without the NUL that no database takes, and without stray space."""
    return " ".join(text.replace("\0", "").split())


def require_plain_name(name: str) -> None:
    if not re.fullmatch(r"[\w.@+-]{1,100}", name):
        raise InputError("A name holds up to 100 letters, digits and . @ + - _ signs, and no spaces.")


Line = Annotated[str, Field(max_length=500), AfterValidator(one_line)]
ListenerId = Annotated[int, Path(ge=0, lt=2**31)]
AccountName = Annotated[Line, AfterValidator(str.casefold)]
