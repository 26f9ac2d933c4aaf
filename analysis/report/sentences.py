"""Plain sentences computed from families of contrasts."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..inference.contrasts import NOUNS, Family
from ..results import ALPHA, Effect
from .findings import Finding
from .wording import p_clause, some


def findings_of(
    families: Sequence[Family], measure: str, unit: str = "logits", decimals: int = 2
) -> list[Finding]:
    """One finding for each overall effect, followed by where it holds system by system."""
    findings = []
    for family in families:
        if family.within or family.weighting != "equal":
            continue
        finding = _overall(family, measure.replace("_", " "), unit, decimals)
        by_system = (
            other for other in families if (other.compared, other.within) == (family.compared, "system")
        )
        if len(family.rows) == 1 and family.effects(measure) and (details := next(by_system, None)):
            finding = Finding(finding, " ", _by_system(details.effects(measure)))
        findings.append(finding.opening())
    return findings


def changed_verdicts(
    family: Family, p: "pd.Series[float]", other_p: "pd.Series[float]", other: str
) -> list[str]:
    """A note if another test of the family's contrasts falls on the other side of the 5% level."""
    differing = family.rows[((p < ALPHA) != (other_p < ALPHA)) & p.notna() & other_p.notna()]
    if differing.empty or family.weighting != "equal":
        return []
    first = differing.index[0]
    where = f" for {differing['within'][first]}" if family.within else ""
    more = f", and on {len(differing) - 1} more" if len(differing) > 1 else ""
    return [
        f"Among the {family.description}, {other} ({p_clause(other_p[first])}) and the concluding test "
        f"({p_clause(p[first])}) disagree on {differing['contrast'][first]}{where}{more}."
    ]


def _overall(family: Family, measure: str, unit: str, decimals: int) -> Finding:
    factor = family.compared[-1]
    subject = f"the gain in {measure} from original to clone" if len(family.compared) > 1 else measure
    plural = NOUNS.get(factor, f"levels of {factor}")
    effects = family.effects(measure)
    if not effects:
        what = f"related to {factor}" if family.is_slope else f"compared between {plural}"
        return Finding(f"{subject} could not be {what}: the model gives no estimate.")
    effect = max(effects, key=lambda effect: (effect.reliable, abs(effect.estimate)))
    figures = effect.evidence(unit, decimals)
    if family.left_out:
        figures = replace(figures, remark=f"without {some(family.left_out)}")
    if family.is_slope:
        trend = ("rose" if effect.estimate > 0 else "fell") if effect.reliable else "did not change reliably"
        return Finding(f"{subject} {trend} with {factor} ", figures, ".")
    row = family.rows[family.rows["contrast"] == effect.contrast].iloc[0]
    later, earlier = _named(factor, row["later"]), _named(factor, row["earlier"])
    comparison = (
        f"{subject} was {'higher' if effect.estimate > 0 else 'lower'} for {later} than for {earlier}"
    )
    if len(family.rows) == 1:
        if effect.reliable:
            return Finding(f"{comparison} ", figures, ".")
        return Finding(f"{subject} did not differ reliably between {later} and {earlier} ", figures, ".")
    if not effect.reliable:
        return Finding(f"{subject} did not differ reliably between any two {plural} ", figures, ".")
    reliable = sum(effect.reliable for effect in effects)
    pairs = f"{len(effects)} pairs of {plural}" + " that have an estimate" * (len(effects) < len(family.rows))
    return Finding(
        f"{comparison} ",
        figures,
        f". Of the {pairs}, {reliable} differed reliably "
        f"after Holm's adjustment{', this one most' if reliable > 1 else ''}.",
    )


def _by_system(effects: Sequence[Effect]) -> str:
    signs = {effect.estimate > 0 for effect in effects if effect.reliable}
    reliable = [effect.within for effect in effects if effect.reliable]
    if not reliable:
        where = "for no system"
    elif len(reliable) == len(effects):
        where = "for every system"
    else:
        where = f"for {len(reliable)} of the {len(effects)} ({some(reliable)})"
    direction = ", though not always in the same direction" if len(signs) > 1 else ""
    return (
        f"Taken one system at a time, with Holm's adjustment, the difference was reliable {where}{direction}."
    )


def _named(factor: str, level: str) -> str:
    patterns = {"source": f"{level}s", "speaker_set": f"{level} speakers", "system": level}
    return patterns.get(factor, f"{factor} {level}")
