"""Who comes to a rehearsal, and by which link."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ..study.design import Design
from ..web.listener.protocol import FilledStep
from .behaviour import HABITS, Behaviour
from .opinions import Opinions


@dataclass
class Simulated:
    """A listener who joined, and the form values that were saved, by step and field."""

    id: int
    given: dict[tuple[int, str], str] = field(default_factory=dict)

    def note(self, position: int, answer: FilledStep) -> None:
        self.given |= {(position, name): value for name, value in answer.values.items() if value}


@dataclass(frozen=True)
class Attempt:
    query: dict[str, str]
    """Of the link that they follow."""
    behaviour: Behaviour


@dataclass(frozen=True)
class Person:
    number: int
    attempts: list[Attempt]
    """All at one browser."""

    @property
    def device(self) -> str:
        return "computer" if self.number % 3 == 1 else "phone"


def people(design: Design, numbers: range, seed: int, invitations: list[str]) -> Iterator[Person]:
    """One attempt for each of the listener `numbers`."""
    opinions, unused = Opinions(design, seed), iter(invitations)
    mode = design.settings.recruitment.mode

    def person_of(number: int) -> int:
        is_back = HABITS[number % len(HABITS)] in ("returns", "retries")
        return number - 1 if is_back else number

    def query(person: int, number: int) -> dict[str, str]:
        if mode == "invitation":
            return {"invitation": next(unused)}
        ids = {"PROLIFIC_PID": f"simulated{person}", "SESSION_ID": f"simulated{number}"}
        return {"prolific": ids, "sona": {"survey_code": f"simulated{person}"}}.get(mode, {})

    for person, own in groupby(numbers, person_of):
        attempts = [
            Attempt(query(person, n), Behaviour(opinions, HABITS[n % len(HABITS)], n, f"{seed} {person}"))
            for n in own
        ]
        yield Person(person, attempts)
