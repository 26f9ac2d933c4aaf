"""Whether a study, at an address, is ready for recruiting."""

import ipaddress
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from ....stimuli.errors import InputError
from ..settings import Settings, Wording
from ..wording import StockText

Reach = Literal["computer", "network", "internet"]
_LOCAL_ENDINGS = (".local", ".lan", ".internal", ".home.arpa")
RECRUITERS = {"prolific": "Prolific", "sona": "SONA"}


class Check(NamedTuple):
    subject: str
    verdict: Literal["ready", "advice", "problem"]
    message: str


def reach_of(url: str) -> Reach:
    """From where an address can be opened, as far as its looks tell."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        if host == "localhost" or host.endswith(".localhost"):
            return "computer"
        return "network" if "." not in host or host.endswith(_LOCAL_ENDINGS) else "internet"
    if address.is_loopback or address.is_unspecified:
        return "computer"
    return "internet" if address.is_global else "network"


def can_recruit(url: str, mode: str) -> bool:
    """Listeners from Prolific or SONA are at home. Others may be on the lab's own network."""
    return reach_of(url) == "internet" or (reach_of(url) == "network" and mode not in RECRUITERS)


def has_placeholder_consent(settings: Settings) -> bool:
    """Whether, in any language, it is still the text that every new study starts with."""
    given, placeholder = settings.wording.consent, Wording().consent
    return isinstance(given, StockText) or any(
        "".join(given[language].split()) in ("", "".join(placeholder[language].split()))
        for language in settings.languages
    )


def require_own_consent(settings: Settings) -> None:
    """A real study does not go live with the placeholder."""
    if has_placeholder_consent(settings) and not settings.rehearsal:
        raise InputError(
            "The consent text is still the placeholder. Put in the text that your ethics board approved."
        )


def address_check(url: str, mode: str) -> Check:
    remedy = "Start the server with --share, or behind HTTPS with --public-url."
    if reach_of(url) == "computer":
        return Check("Address", "problem", f"Only this computer can open the study. {remedy}")
    if reach_of(url) == "network":
        verdict: Literal["advice", "problem"] = "advice" if can_recruit(url, mode) else "problem"
        return Check("Address", verdict, f"Only computers on this network can open the study. {remedy}")
    if urlsplit(url).scheme != "https":
        return Check("Address", "problem", f"Without HTTPS, others can read answers and passwords. {remedy}")
    return Check("Address", "ready", "It is a public HTTPS address. Try it on a phone with Wi-Fi turned off.")


def _consent_check(settings: Settings) -> Check:
    if settings.rehearsal:
        return Check(
            "Study",
            "problem",
            "This is a rehearsal, whose answers are not research data. Copy it as a real study.",
        )
    if has_placeholder_consent(settings):
        return Check(
            "Consent",
            "problem",
            "It is still the placeholder. Put in the text that your ethics board approved.",
        )
    return Check("Consent", "ready", "The study has its own consent text.")


def _credit_check(settings: Settings) -> Check:
    recruitment = settings.recruitment
    if recruitment.mode == "sona":
        if "credit_token=" not in (recruitment.sona_url or ""):
            return Check(
                "Credit", "problem", "sona_url has no credit_token. Copy SONA's client-side completion URL."
            )
        return Check("Credit", "ready", "Listeners who finish are sent to SONA for their credit.")
    if recruitment.mode != "prolific":
        return Check("Codes", "ready", "None are needed, since listeners do not come from Prolific or SONA.")
    if missing := [name for name, code in recruitment.codes if not code]:
        message = f"Without a code for {', '.join(missing)}, some are asked to return their submission."
        return Check("Codes", "advice", message)
    return Check("Codes", "ready", "Every ending has its code.")


def _target_check(settings: Settings, retained: int) -> Check:
    target = settings.recruitment.target
    if target is None:
        return Check("Target", "advice", "There is none, so the study takes listeners until you pause it.")
    if retained >= target:
        return Check(
            "Target", "problem", f"The target of {target:,} is reached, so new listeners are turned away."
        )
    return Check(
        "Target", "ready", f"The study stops at {target:,} retained listeners, and has {retained:,}."
    )


def going_live_checks(settings: Settings, url: str, *, state: str, retained: int) -> list[Check]:
    if state == "open":
        door = Check("State", "ready", "The study is open.")
    else:
        door = Check("State", "problem", f"The study is {state}. Open it under Overview.")
    return [
        address_check(url, settings.recruitment.mode),
        _consent_check(settings),
        _credit_check(settings),
        _target_check(settings, retained),
        door,
    ]
