"""The parametric bootstrap, as a second opinion on the t tests that conclusions come from."""

from dataclasses import replace

from ..models import Fit, bootstrap
from ..report.sentences import changed_verdicts
from ..report.wording import counted
from ..results import Options, Section
from .contrasts import Family, families_of
from .model_plan import ModelPlan


def checked_by_bootstrap(fit: Fit, design: ModelPlan, options: Options) -> tuple[list[Family], Section]:
    """The fit's families of contrasts with their bootstrap p-values, and what there is to say about those."""
    families = families_of(fit, design)
    refits = options.bootstrap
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
    return checked, Section(notes=tuple(notes), methods=(methods,))
