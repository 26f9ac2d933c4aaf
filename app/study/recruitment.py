"""How listeners arrive, and where they are sent afterwards."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import Field, field_validator, model_validator

from .model import Model

Ending = Literal["completed", "screened_out", "stopped", "unheard", "declined", "withdrawn", "closed"]
"""`stopped` is screened out during the trials, and `unheard` at the end with most of them skipped."""
PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete"
PROLIFIC_SUBMISSIONS = "https://app.prolific.com/submissions"
_SENTENCE_AFTER = re.compile(r"[。，、；：！？（）【】「」『』《》“”‘’…].*|[.,;:!?)]{1,9}$", re.DOTALL)


def without_punctuation(text: str) -> str:
    """The end of a link, less what a mail or chat program took along of the sentence around it."""
    return _SENTENCE_AFTER.sub("", text).strip()


class Codes(Model):
    """A completion code for each outcome."""

    completed: str | None = None
    screened_out: str | None = None
    no_consent: str | None = None
    incompatible_device: str | None = None
    failed_attention: str | None = None


@dataclass(frozen=True)
class Identity:
    """Who a link says that the listener is."""

    recruiter_id: str | None = None
    session_id: str | None = None
    invitation: str | None = None

    @property
    def names_somebody(self) -> bool:
        return bool(self.recruiter_id or self.invitation)


@dataclass(frozen=True)
class Receipt:
    code: str | None = None
    url: str | None = None
    asks_for_return: bool = False
    """There is no code for Prolific, so the listener should give the submission back."""


class Recruitment(Model):
    mode: Literal["open", "lab", "invitation", "prolific", "sona"] = "open"
    target: int | None = Field(default=None, ge=1)
    codes: Codes = Codes()
    sona_url: str | None = None

    @field_validator("sona_url")
    @classmethod
    def _is_a_web_address(cls, url: str | None) -> str | None:
        if url is not None and not (urlsplit(url).scheme == "https" and urlsplit(url).hostname):
            raise ValueError("paste SONA's client-side completion URL, which starts with https://")
        return url

    @model_validator(mode="after")
    def _can_credit_listeners(self) -> Self:
        if self.mode == "prolific" and not (self.codes.completed and self.codes.screened_out):
            raise ValueError("Prolific needs `codes.completed` and `codes.screened_out`")
        if self.mode == "sona" and not self.sona_url:
            raise ValueError("SONA needs `sona_url`")
        others = self.codes.model_dump(exclude={"completed"}, exclude_none=True).values()
        if self.codes.completed in others:
            raise ValueError("`codes.completed` must differ from the other codes, or it is given unearned")
        return self

    @property
    def link_query(self) -> str:
        """What follows the study's address in the link that is given to the recruiter."""
        return {
            "prolific": "?PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}",
            "sona": "?survey_code=%SURVEY_CODE%",
        }.get(self.mode, "")

    def identify(self, query: Mapping[str, str]) -> Identity:
        given = {key.lower(): without_punctuation(value) for key, value in query.items()}

        def read(key: str) -> str | None:
            # A placeholder that the recruiter did not fill in would make everyone the same person.
            value = given.get(key, "")
            return value if 0 < len(value) <= 100 and value.isprintable() and not {*"%{"} & {*value} else None

        if self.mode == "prolific":
            return Identity(read("prolific_pid"), read("session_id"), read("invitation"))
        return Identity(read("survey_code") if self.mode == "sona" else None, invitation=read("invitation"))

    def admits(self, identity: Identity) -> bool:
        return self.mode in ("open", "lab") or identity.names_somebody

    def _code(self, ending: Ending, reasons: Sequence[str]) -> str | None:
        codes = self.codes
        if ending == "completed":
            return codes.completed
        if ending in ("declined", "withdrawn"):
            return codes.no_consent
        if ending == "closed":
            return None
        # Prolific allows its screened-out code only for screening at the start of a study.
        general = codes.screened_out if ending == "screened_out" or self.mode != "prolific" else None
        if ending == "unheard" or {"no_headphones", "headphone_test"} & {*reasons}:
            return codes.incompatible_device or general
        if "attention" in reasons:
            return codes.failed_attention or general
        return general

    def receipt(
        self, ending: Ending, reasons: Sequence[str] = (), recruiter_id: str | None = None
    ) -> Receipt:
        """The code and the link that a listener has earned. Prolific's always get a way back."""
        code = self._code(ending, reasons)
        if self.mode == "prolific" and code:
            return Receipt(code, f"{PROLIFIC_COMPLETION}?{urlencode({'cc': code})}")
        if self.mode == "prolific":
            return Receipt(url=PROLIFIC_SUBMISSIONS, asks_for_return=True)
        if self.mode == "sona" and self.sona_url and recruiter_id and ending == "completed":
            url = urlsplit(self.sona_url)
            query = urlencode({**dict(parse_qsl(url.query)), "survey_code": recruiter_id})
            return Receipt(code, url._replace(query=query).geturl())
        return Receipt(code)
