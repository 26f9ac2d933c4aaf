"""The parametric bootstrap, as a second opinion on the t tests that conclusions come from."""

from dataclasses import replace

from ..models import Fit, bootstrap
from ..report.sentences import changed_verdicts
from ..report.wording import counted
from ..results import Options, Section
from .contrasts import Family


def checked_by_bootstrap(fit: Fit, families: list[Family], options: Options) -> tuple[list[Family], Section]:
    """The families with their bootstrap p-values, if any were asked for, and what to say about those."""
    refits = options.bootstrap
    if not (refits and fit.converged):
        return families, Section()
    draws = bootstrap(fit, draws=refits, seed=options.seed, progress=options.progress)
    failures = f"{draws.failed:,} of the {counted(refits, 'bootstrap refit')} failed"
    if not draws.usable:
        return families, Section(notes=(f"{failures}, so the bootstrap gives no p-values.",))
    checked = [replace(family, bootstrap=draws) for family in families]
    notes = [f"{failures}, and are left out."] if draws.failed else []
    for family in checked:
        notes += changed_verdicts(family, family.rows["p"], family.rows["p_bootstrap"], "the bootstrap")
    methods = f"A parametric bootstrap-t ({counted(refits, 'refit')}, {draws.failed:,} failed) checked them."
    return checked, Section(notes=tuple(notes), methods=(methods,))
