"""Factorising the Hessian of the random effects, where a fit spends most of its time."""
