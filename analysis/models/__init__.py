"""Ordinal and linear mixed models on DataFrames. docs/models.md is the manual."""

from .estimates import Estimates, JointTest, holm
from .fit import Fit, RandomTerm
from .fitting import clmm, lmm
from .formula import parse_formula, quote
from .generator import Parameters, draw_ratings
from .likelihood_ratio import LikelihoodRatio, likelihood_ratio_test
from .resampling import Bootstrap, bootstrap

__all__ = [
    "Bootstrap",
    "Estimates",
    "Fit",
    "JointTest",
    "LikelihoodRatio",
    "Parameters",
    "RandomTerm",
    "bootstrap",
    "clmm",
    "draw_ratings",
    "holm",
    "likelihood_ratio_test",
    "lmm",
    "parse_formula",
    "quote",
]
