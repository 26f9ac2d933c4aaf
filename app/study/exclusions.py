"""What a study does about each exclusion rule, and the verdict that follows. No verdict deletes anything."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from pydantic import Field, create_model

from ...analysis.listeners.rules import RULES, Action, Facts, Limits, Rule
from .model import Model

_ACTIONS: dict[str, Any] = {
    rule.name: (Action, Field(default=rule.default, title=rule.label)) for rule in RULES if rule.adjustable
}


class Exclusions(Limits, create_model("Actions", __base__=Model, **_ACTIONS)):  # type: ignore[misc]
    """What failing each rule leads to, under the rule's name, and the rules' limits."""

    def action(self, rule: Rule) -> Action:
        action: Action = getattr(self, rule.name) if rule.adjustable else rule.default
        return action


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[str, ...]
    flags: tuple[str, ...]
    screen_out: bool

    @property
    def included(self) -> bool:
        return not self.reasons


def assess(facts: Facts, exclusions: Exclusions, forgiven: Collection[str] = ()) -> Verdict:
    """The rules named in `forgiven` may still flag the listener, but neither exclude nor screen out."""
    failed = {rule.name: exclusions.action(rule) for rule in RULES if rule.fails(facts, exclusions)}
    flags = [name for name, action in failed.items() if action == "flag"]
    reasons = [name for name in failed if name not in flags and name not in forgiven]
    screen_out = any(failed[name] == "screen_out" for name in reasons)
    if screen_out and "incomplete" in reasons:
        reasons.remove("incomplete")  # They were sent away; they did not give up.
    return Verdict(tuple(reasons), tuple(flags), screen_out)
