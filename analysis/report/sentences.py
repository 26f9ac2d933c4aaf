"""Findings from families of contrasts, on the scale of the model."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...stimuli.listing import a_few, listed
from ..inference.contrasts import Family
from ..inference.model_plan import ModelPlan
from ..inference.random_effects import Groupings
from ..results import ALPHA
from .findings import Finding
from .wording import counted, p_clause

UNIT_NOUNS = {"item": "sentence", "stimulus": "recording"}


def findings_of(
    families: Sequence[Family],
    measure: str,
    unit: str = "logits",
    decimals: int = 2,
    *,
    change: str = "gain",
    lead: str = "",
) -> list[Finding]:
    """One finding for each overall effect, followed by where it holds system by system.

    `change` is the word for clone minus original, and `lead` opens each sentence.
    """
    findings = []
    for family in families:
        if not family.is_overall or family.labels.empty:
            continue
        subject = measure.replace("_", " ")
        if len(family.compared) > 1:
            subject = f"the {change} in {subject} from original to clone"
        finding = Finding(lead, _overall(family, subject, unit, decimals)).opening()
        for other in families:
            if (other.compared, other.within) == (family.compared, "system") and len(family.rows) == 1:
                finding = Finding(finding, _by_system(other))
        findings.append(finding)
    return findings


def only_these(plan: ModelPlan) -> str:
    """The words that limit a result to what was heard, such as "for these 2 speakers"; or none."""
    counts = {unit: plan.data[unit].nunique() for unit in plan.unsampled}
    if counts.get("listener") == 1:
        return "for this one listener"
    # One voice or one sentence is plainly what the study is about.
    few = [counted(count, UNIT_NOUNS.get(unit, unit)) for unit, count in counts.items() if count > 1]
    return f"for these {few[0]}" if few else ""


def limits_of(plan: ModelPlan) -> list[Finding]:
    """What the results do not generalise over, and what else a difference between speaker sets could be."""
    limits = []
    if these := only_these(plan):
        limits.append(f"The results hold {these} only: that is too few to show how others would vary.")
    if "speaker_set" in plan.factors and "speaker" not in plan.data:
        limits.append(
            "These answers do not name their speakers, so a difference between speaker sets holds for these "
            "speakers only."
        )
    if "speaker_set" in plan.factors and "system" in plan.data:
        systems = Groupings(plan.data)
        if systems.determine(("system",), ("speaker_set",)):
            limits.append(
                "No system cloned more than one speaker set, so a difference between sets may be one between "
                "systems."
            )
    return [Finding(limit) for limit in limits]


def changed_verdicts(
    family: Family, p: "pd.Series[float]", other_p: "pd.Series[float]", other: str, kind: str = ""
) -> list[str]:
    """A note if another test of the family's contrasts falls on the other side of the 5% level.

    `kind` says which p-values these are, such as "Holm ".
    """
    differing = family.rows[((p < ALPHA) != (other_p < ALPHA)) & p.notna() & other_p.notna()]
    if differing.empty or family.weighting != "equal":
        return []
    first = differing.index[0]
    kind = kind if len(family.tested) > 1 else ""
    where = f" for {differing['within'][first]}" if family.within else ""
    more = f", and on {len(differing) - 1} more" if len(differing) > 1 else ""
    return [
        f"Among the {family.description}, {other} ({kind}{p_clause(other_p[first])}) and the concluding test "
        f"({kind}{p_clause(p[first])}) disagree on {differing['contrast'][first]}{where}{more}."
    ]


def named(factor: str, level: str) -> str:
    patterns = {"source": f"{level}s", "speaker_set": f"{level} speakers", "system": level}
    return patterns.get(factor, f"{factor} {level}")


def too_few_speakers(family: Family) -> str:
    """Such as "too few speakers to show how they vary (2 in accented)"."""
    sizes = listed(f"{count} in {name}" for name, count in family.small_sets.items())
    return f"too few speakers to show how they vary within a condition ({sizes})"


def _overall(family: Family, subject: str, unit: str, decimals: int) -> Finding:
    factor = family.compared[-1]
    if family.tested.empty:
        if family.small_sets:
            return Finding(
                f"{subject} is not tested between speaker sets: there are {too_few_speakers(family)}."
            )
        what = f"related to {factor}" if family.is_slope else f"compared between {family.plural}"
        return Finding(f"{subject} could not be {what}: the answers are too few or too alike.")
    effects = family.effects(subject)
    effect, row = effects[family.surest], family.tested.iloc[family.surest]
    evidence = effect.evidence(unit, decimals)
    if family.left_out:
        evidence = replace(evidence, remark=f"without {a_few(family.left_out)}")
    if family.is_slope:
        trend = "rose" if effect.estimate > 0 else "fell"
        return Finding(
            f"{subject} {trend if effect.reliable else 'did not change reliably'} with {factor} ",
            evidence,
            ".",
        )
    later, earlier = named(factor, row["later"]), named(factor, row["earlier"])
    if effect.reliable:
        claim = (
            f"{subject} was {'higher' if effect.estimate > 0 else 'lower'} for {later} than for {earlier} "
        )
    elif len(effects) == 1:
        claim = f"{subject} did not differ reliably between {later} and {earlier} "
    else:
        claim = f"{subject} did not differ reliably in any of {len(effects):,} pairs of {family.plural} "
        evidence = replace(evidence, label=f"the nearest, {evidence.label}")
    tally = ""
    if effect.reliable and len(effects) > 1:
        reliable = sum(each.reliable for each in effects)
        tally = f" Of {len(effects):,} pairs of {family.plural}, {reliable:,} differed reliably."
    return Finding(claim, evidence, ".", tally, _untested(family))


def _untested(family: Family) -> str:
    missing = len(family.rows) - len(family.tested)
    if not missing:
        return ""
    reason = (
        f"there are {too_few_speakers(family)}"
        if family.small_sets
        else "the answers are too few or too alike"
    )
    return f" For {counted(missing, 'further pair')} there is no test, because {reason}."


def _by_system(family: Family) -> str:
    tested = family.tested
    if tested.empty:
        return ""
    reliable = tested[tested["p_holm"] < ALPHA]
    among = f"the {len(tested)}" if len(tested) == len(family.rows) else f"the {len(tested)} that have a test"
    if reliable.empty:
        where = "for no system" if len(tested) == len(family.rows) else f"for no system of {among}"
    elif len(reliable) == len(family.rows):
        where = "for every system"
    else:
        where = f"for {len(reliable)} of {among} ({a_few(list(reliable['within']))})"
    if (reliable["estimate"] > 0).nunique() > 1:
        where += ", though not always in the same direction"
    return f" Taken one system at a time, with Holm's adjustment, the difference was reliable {where}."
