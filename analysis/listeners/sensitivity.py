"""Whether the conclusions would change under the paper's own exclusion rules, or under none."""

from collections.abc import Callable, Sequence

import pandas as pd

from ...stimuli.listing import a_few
from ..report.findings import Finding
from ..report.wording import counted
from ..results import Effect, Section, Table
from .funnel import rules_failed
from .rules import RULES

PAPER_RULES = [rule.name for rule in RULES if rule.in_paper]
SETTINGS = {"paper": "Under the paper's exclusion rules", "none": "With no exclusions"}


def retained_by(listeners: pd.DataFrame) -> dict[str, frozenset[str]]:
    """The paper's rules exclude a listener even where this study only flags them. Withdrawal always holds."""
    reasons, flags = rules_failed(listeners, "reasons"), rules_failed(listeners, "flags")
    withdrawn = reasons.filter(["withdrawn"]).any(axis=1)
    failed = reasons.filter(PAPER_RULES).any(axis=1) | flags.filter(PAPER_RULES).any(axis=1)
    kept = {"study": listeners["included"], "paper": ~failed & ~withdrawn, "none": ~withdrawn}
    return {name: frozenset(listeners.loc[keep, "listener"]) for name, keep in kept.items()}


def analyse_sensitivity(
    listeners: pd.DataFrame,
    answered: frozenset[str],
    concluded: Sequence[Effect],
    conclude: Callable[[frozenset[str]], Sequence[Effect]],
) -> Section:
    """`conclude` gives the effects for a set of listeners; it is called once for each set that is new."""
    groups = {name: kept & answered for name, kept in retained_by(listeners).items()}
    section = Section("sensitivity", "Other exclusion rules")
    if len(set(groups.values())) == 1:
        note = "No excluded listener has answers in these tables, so other rules would change nothing."
        return section + Section(notes=(note,))
    effects = {groups["study"]: concluded}
    effects |= {kept: conclude(kept) for kept in dict.fromkeys(groups.values()) if kept not in effects}

    table = pd.DataFrame(
        [(_label(e), e.estimate, e.p) for e in concluded], columns=["effect", "estimate", "p_holm_study"]
    )
    changed = pd.Series(False, table.index)
    findings = []
    for name, setting in SETTINGS.items():
        by_key = {_key(effect): effect for effect in effects[groups[name]]}
        others = [by_key.get(_key(effect)) for effect in concluded]
        table[f"estimate_{name}"] = [other.estimate if other else float("nan") for other in others]
        table[f"p_holm_{name}"] = [other.p if other else float("nan") for other in others]
        differs = [_verdict(a) != _verdict(b) for a, b in zip(concluded, others, strict=True)]
        changed |= pd.Series(differs)
        outcome = f"none of the {len(table):,} verdicts changes" if len(table) > 1 else "the verdict stands"
        if labels := [f"“{label}”" for label in table.loc[differs, "effect"]]:
            outcome = (
                f"the verdict changes for {len(labels)} of {counted(len(table), 'test')}: {a_few(labels, 3)}"
            )
        findings.append(Finding(f"{setting} ({counted(len(groups[name]), 'listener')}), {outcome}."))
    caption = (
        "The concluding tests under this study's exclusions, under the paper's rules and under none, with "
        "any whose verdict changes first. Each p is Holm-adjusted within its usual family."
    )
    note = (
        "The paper's rules exclude listeners who were ineligible, reported no headphones, took part twice or "
        "did not finish. Listeners who were screened out gave no answers, so no rule brings them back."
    )
    table = table.assign(changes=changed).sort_values("changes", ascending=False, kind="stable")
    return section + Section(
        findings=tuple(findings), notes=(note,), tables=(Table("tests", caption, table, folded=True),)
    )


def _key(effect: Effect) -> tuple[str, ...]:
    return effect.measure, effect.term, effect.contrast, effect.within


def _label(effect: Effect) -> str:
    gain = " gain" if effect.term in ("source:speaker_set", "source:system") else ""
    within = f", in {effect.within}" if effect.within else ""
    return f"{effect.measure.replace('_', ' ')}{gain}: {effect.contrast}{within}"


def _verdict(effect: Effect | None) -> bool | None:
    """The sign of a reliable effect, and None for any other."""
    return bool(effect.estimate > 0) if effect and effect.reliable else None
