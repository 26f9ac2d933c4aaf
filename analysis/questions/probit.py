"""The probit mixed model of yes/no answers, whose contrasts are each system's d′ and bias."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...stimuli.errors import InputError
from ..inference.contrasts import family_tests
from ..inference.model_plan import ModelPlan, Preset, plan_model
from ..models import Estimates, Fit

PRESET = Preset(("condition",), ())


@dataclass(frozen=True)
class DetectionDesign:
    """Which trials give each system its hits, and which its false alarms."""

    conditions: pd.DataFrame
    """By `condition`, a system with or without the signal: `system`, `signal`, `trials` and `yes`."""
    hits: pd.DataFrame
    """Systems × conditions: true for the trials that count."""
    false_alarms: pd.DataFrame

    @classmethod
    def of(cls, trials: pd.DataFrame) -> "DetectionDesign":
        """A system that lacks one kind of trial is set against all the trials of that kind.

        So each fake is set against real speech. The system that only serves as that yardstick has no row.
        """
        conditions = trials.groupby("condition").agg(
            system=("system", "first"),
            signal=("signal", "first"),
            trials=("signal", "size"),
            yes=("said_signal", "sum"),
        )
        signal = conditions["signal"] == 1
        if signal.nunique() < 2:
            raise InputError("d′ needs trials with 1 and trials with 0 in the column signal.")
        with_signal, without = set(conditions["system"][signal]), set(conditions["system"][~signal])
        systems = with_signal
        if len(with_signal) == 1 < len(without):
            systems = without
        own = pd.DataFrame({name: conditions["system"] == name for name in sorted(systems)}).T

        def trials_of(kind: "pd.Series[bool]") -> pd.DataFrame:
            has_none = ~(own & kind).any(axis=1).to_numpy()
            return (own | np.broadcast_to(has_none[:, None], own.shape)) & kind

        return cls(conditions, trials_of(signal), trials_of(~signal))

    def counts(self) -> pd.DataFrame:
        """By system: `hits` of `signal_trials`, and `false_alarms` of `noise_trials`."""
        sizes = self.conditions[["yes", "trials"]].astype(int)
        hits = (self.hits.astype(int) @ sizes).set_axis(["hits", "signal_trials"], axis=1)
        false_alarms = (self.false_alarms.astype(int) @ sizes).set_axis(
            ["false_alarms", "noise_trials"], axis=1
        )
        return hits.join(false_alarms).rename_axis("system")

    @property
    def unanimous(self) -> list[str]:
        """The conditions in which all answers were the same."""
        yes, trials = self.conditions["yes"], self.conditions["trials"]
        return list(self.conditions.index[(yes == 0) | (yes == trials)])


@dataclass(frozen=True)
class ProbitModel:
    plan: ModelPlan
    fit: Fit
    d_primes: Estimates
    """By system, labelled as `term`."""
    biases: Estimates

    @classmethod
    def of(cls, trials: pd.DataFrame, design: DetectionDesign, terms: tuple[str, ...] = ()) -> "ProbitModel":
        # A rate of 0 or 1 would be infinitely many SDs out, so such a condition gets one contrary answer.
        contrary = trials[trials["condition"].isin(design.unanimous)].drop_duplicates("condition")
        rows = pd.concat(
            [trials, contrary.assign(said_signal=1 - contrary["said_signal"])], ignore_index=True
        )
        plan = plan_model(rows, terms, PRESET)
        if "condition" not in plan.factors:
            raise InputError(
                "A further term stands for the systems or the signal, so d′ has no estimate. Remove it."
            )
        fit = plan.ordinal_fit("said_signal", link="probit")
        means = fit.means("condition")
        sizes = design.conditions["trials"]

        def averages(chosen: pd.DataFrame) -> pd.DataFrame:
            weights = (chosen * sizes)[means.labels["condition"]]
            return weights.div(weights.sum(axis=1), axis=0)

        def combined(weights: pd.DataFrame) -> Estimates:
            return means.combine(dict(zip(weights.index, weights.to_numpy().tolist(), strict=True)))

        hits, false_alarms = averages(design.hits), averages(design.false_alarms)
        return cls(plan, fit, combined(hits - false_alarms), combined(-(hits + false_alarms) / 2))

    def table(self) -> pd.DataFrame:
        """By system: d′ as the `estimate`, with its test against zero; and the `bias` with its interval."""
        tests = family_tests(self.d_primes).set_axis(self.d_primes.labels["term"])
        bias = family_tests(self.biases).set_axis(tests.index)
        tests = tests.assign(bias=bias["estimate"], bias_lower=bias["lower"], bias_upper=bias["upper"])
        return tests.rename_axis("system")
