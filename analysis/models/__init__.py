"""Ordinal and linear mixed models on DataFrames. docs/models.md is the manual."""

from .estimated import RandomTerm
from .estimates import Estimates, JointTest, holm
from .fit import Fit
from .fit_warning import FitWarning
from .fitting import clmm, lmm
from .fixed_effects import Bootstrap
from .formulas.formula import quote
from .formulas.parsing import parse_formula
from .generator import Parameters, draw_ratings
from .likelihood_ratio import LikelihoodRatio, likelihood_ratio_test
from .r_model import RModel, r_model
from .resampling import bootstrap

__all__ = [
    "Bootstrap",
    "Estimates",
    "Fit",
    "FitWarning",
    "JointTest",
    "LikelihoodRatio",
    "Parameters",
    "RModel",
    "RandomTerm",
    "bootstrap",
    "clmm",
    "draw_ratings",
    "holm",
    "likelihood_ratio_test",
    "lmm",
    "parse_formula",
    "quote",
    "r_model",
]
