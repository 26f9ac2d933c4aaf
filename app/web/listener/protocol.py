"""What the listener's page and the server say to each other."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ...study.slots import MAX_SLOTS
from ...study.wording import Language

MAX_TEXT = 5000
"""Characters in a typed answer."""
_MAX_FIELDS = 20 * MAX_SLOTS


def _storable(text: object) -> object:
    """Half an emoji or a NUL must not cost a listener their answer, and no database takes either."""
    return text.encode(errors="replace").decode().replace("\0", "") if isinstance(text, str) else text


def _capped(limit: int) -> BeforeValidator:
    """A tab left open for a month, or a clock set back, is no reason to refuse an answer."""
    return BeforeValidator(lambda n: round(min(limit, max(0, n))) if isinstance(n, int | float) else None)


_Typed = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(_storable)]
_Milliseconds = Annotated[int, _capped(2**31 - 1)]
Fault = Literal["blocked", "error", "stall", "reported"]


class Consent(BaseModel):
    model_config = ConfigDict(extra="forbid")

    agreed: bool
    language: Language
    version: int
    """Of the design whose consent text was shown."""
    new: bool = False
    """A different person, at a browser that has been used."""
    visit: _Typed = ""
    """The consent page's own random name: see `Listener.visit`."""
    touch_points: Annotated[int, _capped(99)] = 0
    """The fingers that the screen can follow at once."""


class FilledStep(BaseModel):
    model_config = ConfigDict(extra="forbid")

    values: dict[_Typed, _Typed] = Field(default_factory=dict, max_length=_MAX_FIELDS)
    """By field. A control that was never touched is left out."""
    plays: list[Annotated[int, _capped(9999)]] = Field(default_factory=list, max_length=MAX_SLOTS)
    listened_ms: _Milliseconds = 0
    elapsed_ms: _Milliseconds = 0
    faults: list[Fault] = Field(default_factory=list, max_length=20)
    skipped: bool = False


class StepView(BaseModel):
    position: int
    html: str
    audio: list[str]
    """Relative URLs, in the order of the step's players."""
    number: int
    """Trials up to and including this step, out of `State.trials`; or a headphone question's number."""


class State(BaseModel):
    key: str | None = None
    """The attempt, once there is one."""
    position: int = 0
    """Every step before this one is saved."""
    trials: int = 0
    """0 until the screening is passed."""
    steps: list[StepView] = []
    page: str | None = None
    """HTML to show where there is no step: consent, a notice, or the end."""
    offered: list["State"] = Field(default_factory=list)
    """With the page that asks who is there: the attempts that it offers."""
    shared: bool = False
    """With that page: more than one attempt was begun in this browser."""
