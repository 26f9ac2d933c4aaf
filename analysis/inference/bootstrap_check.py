"""The parametric bootstrap, as a second opinion on the t tests that conclusions come from."""

from dataclasses import replace

from ..models import Fit, bootstrap
from ..report.sentences import changed_verdicts
from ..report.wording import counted
from ..results import Options, Section
from .contrasts import Family, families_of
from .model_plan import ModelPlan

MOST_REFITS, FEWEST_REFITS = 499, 99
WORK = 2e7
"""What a question's refits may cost by default. It is counted and not timed, so that runs repeat."""


def default_refits(fit: Fit) -> int:
    """A refit costs rows × random terms, and more the more effects cut across listeners."""
    across = sum(levels for group, levels in fit.groups.items() if not group.startswith("listener"))
    affordable = int(WORK / (fit.rows * max(len(fit.groups), 1) * (1 + across / 100))) // 100 * 100 - 1
    return min(affordable, MOST_REFITS) if affordable >= FEWEST_REFITS else 0


def checked_by_bootstrap(fit: Fit, design: ModelPlan, options: Options) -> tuple[list[Family], Section]:
    """The fit's families of contrasts with their bootstrap p-values, and what there is to say about those."""
    families = families_of(fit, design)
    refits = default_refits(fit) if options.bootstrap is None else options.bootstrap
    if options.bootstrap is None and not refits:
        note = "A study of this size is bootstrapped only when --bootstrap gives a number of refits."
        return families, Section(notes=(note,))
    if not (refits and fit.converged):
        return families, Section()
    draws = bootstrap(fit, draws=refits, seed=options.seed, progress=options.progress)
    checked = [replace(family, bootstrap=draws) for family in families]
    notes = [f"{draws.failed:,} of the {refits:,} bootstrap refits failed, and are left out."] * bool(
        draws.failed
    )
    for family in checked:
        notes += changed_verdicts(family, family.rows["p"], family.rows["p_bootstrap"], "the bootstrap")
    methods = f"A parametric bootstrap-t ({counted(refits, 'refit')}, {draws.failed:,} failed) checked them."
    return checked, Section(notes=tuple(notes), methods=methods)
