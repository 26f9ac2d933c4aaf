"""Same or different, real or fake: hits, false alarms, and each system's d′ and bias."""

import math

import pandas as pd

from ...stimuli.errors import InputError
from ...stimuli.listing import a_few
from ..inference.answers import filled
from ..report.findings import Evidence, Finding, Tally
from ..report.sentences import limits_of
from ..report.wording import capital, counted, interval, number
from ..results import ALPHA, Contrast, Figure, FittedModel, Options, Question, Section, Table
from ..systems.citing import as_contrast
from ..systems.leaders import pairs_finding
from ..systems.methods import procedure, topic
from ..systems.rated import standings_of
from ..systems.roles import ORIGINAL, named
from ..systems.standings import LETTERS, effect_of
from .contests import MOST_SENTENCES
from .d_prime import corrected_rate, yes_no
from .probit import DetectionDesign, ProbitModel

SIGNALS = {"real_fake": "fake", "same_different": "same speaker"}
"""By question type, the answer that counts as a hit where it is right."""
MODEL = "probit"


def analyse_detection(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    if not (filled(answers, "signal") & filled(answers, "said_signal")).all():
        raise InputError("Every answer needs 1 or 0 in the columns signal and said_signal.")
    signal = SIGNALS[question.type]
    system = answers["system"].astype("str").fillna("unnamed") if "system" in answers else "all trials"
    trials = answers.assign(system=system)
    trials["condition"] = trials["system"] + trials["signal"].map({1: f", {signal}", 0: f", not {signal}"})
    design = DetectionDesign.of(trials)
    model = ProbitModel.of(trials, design, options.terms)
    tests, standings = model.table(), standings_of(model.d_primes, "SDs")
    table = _table(design, tests, standings.places)
    method = (
        f"With “{signal}” as the signal, d′ and the criterion c of the equal-variance yes/no model were "
        f"estimated by the probit mixed model {model.fit.formula} (restricted likelihood, Satterthwaite's "
        "degrees of freedom). Each d′ was tested against zero, with Holm's adjustment."
    )
    contrasts = _cited(model, tests, question)
    section = Section(
        question.name,
        capital(question.label),
        notes=(*model.plan.notes, *_unanimous(design)),
        models=(FittedModel(MODEL, "concluding", model.fit, model.plan.data, contrasts=contrasts),),
        effects=tuple(contrast.effect for contrast in contrasts),
        methods=(*procedure(trials, question, "answer"), method),
    )
    section += _shown(table, signal) + Section(tables=(_counts(design), *_by_confidence(trials)))
    given = Tally(answers).where(question=question.name)
    told = table if len(table) <= MOST_SENTENCES else table[table["system"] != ORIGINAL].iloc[[0, -1]]
    for name in told["system"]:
        section += _told(name, tests, design, given, question)
    if len(table) > 1:
        findings = (_summary(table, question), pairs_finding(standings, "d′"))
        section += standings.section(MODEL) + Section(findings=findings)
    return section + Section(findings=tuple(limits_of(model.plan)))


def _cited(model: ProbitModel, tests: pd.DataFrame, question: Question) -> tuple[Contrast, ...]:
    """Each d′ that has a test."""
    contrasts = []
    for (system, p), weights in zip(tests["p"].items(), model.d_primes.weights, strict=True):
        if not math.isnan(p):
            effect = effect_of(tests, system, question.name, f"d′ of {system}", "chance")
            contrasts.append(as_contrast(effect.contrast, model.fit, weights, effect, p))
    return tuple(contrasts)


def _table(design: DetectionDesign, tests: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    counts = design.counts()
    rates = pd.DataFrame(
        {
            "signal_trials": counts["signal_trials"],
            "hit_rate": counts["hits"] / counts["signal_trials"],
            "noise_trials": counts["noise_trials"],
            "false_alarm_rate": counts["false_alarms"] / counts["noise_trials"],
        }
    )
    names = {"estimate": "d_prime", "lower": "d_prime_lower", "upper": "d_prime_upper"}
    tests = tests.drop(columns=["se", "df", "statistic"]).rename(columns=names)
    table = places[["system"]].merge(rates.join(tests).reset_index())
    return table.merge(places.drop(columns="estimate"))


def _shown(table: pd.DataFrame, signal: str) -> Section:
    caption = (
        f"Plain rates of answering “{signal}”, rightly (hits) and wrongly (false alarms). d′ and the bias "
        "c come from the probit mixed model, and are those of a typical listener on a typical recording. A "
        f"bias above zero is a reluctance to answer “{signal}”."
    )
    if len(table) > 1:
        caption += f" {LETTERS}"
    else:
        table = table.assign(group="")
    points = table[["d_prime", "d_prime_lower", "d_prime_upper"]].set_axis(
        ["estimate", "lower", "upper"], axis=1
    )
    figure = Figure(
        "d_prime",
        "Each system's d′ with its 95% interval. At zero, listeners could not tell.",
        "ranking",
        points.assign(row=table["system"], group=table["group"]),
        x_label="d′",
        baseline=0,
        opening=True,
    )
    family = "the systems, each against a d′ of zero"
    return Section(figures=(figure,), tables=(Table("systems", caption, table, "concluding", family, MODEL),))


def _counts(design: DetectionDesign) -> Table:
    counts = design.counts()
    for name, rate in (("pooled", lambda count, trials: count / trials), ("corrected", corrected_rate)):
        counts[[f"{name}_d_prime", f"{name}_bias"]] = [
            yes_no(rate(hits, signals), rate(false_alarms, noises))
            for hits, signals, false_alarms, noises in design.counts().to_numpy()
        ]
    caption = (
        "The counts, and for comparison with other papers d′ and c from the pooled rates; corrected adds 0.5 "
        "to each count and 1 to each total. Pooling over listeners who differ makes d′ smaller."
    )
    return Table("counts", caption, counts.reset_index(), folded=True)


def _by_confidence(trials: pd.DataFrame) -> tuple[Table, ...]:
    if not filled(trials, "confidence").any():
        return ()
    sure = trials[filled(trials, "confidence")]
    right = (sure["signal"] == sure["said_signal"]).groupby(sure["confidence"])
    rows = right.agg(answers="size", share_correct="mean").reset_index()
    return (Table("by_confidence", "How often listeners were right at each level of confidence.", rows),)


def _unanimous(design: DetectionDesign) -> tuple[str, ...]:
    if not design.unanimous:
        return ()
    conditions = a_few([f"“{name}”" for name in design.unanimous])
    return (
        f"Every answer was the same for {conditions}, which would make d′ infinite. The model adds one "
        "contrary answer there, so the true d′ may lie further from zero.",
    )


def _told(
    system: str, tests: pd.DataFrame, design: DetectionDesign, given: Tally, question: Question
) -> Section:
    def rate(chosen: pd.DataFrame, signal: int) -> Finding:
        systems = tuple(design.conditions["system"][chosen.T[system]])
        trials = (
            given.where(signal=signal, system=systems)
            if "system" in given.rows
            else given.where(signal=signal)
        )
        return Finding(trials.share("said_signal", 1), " of ", trials.count("trial"))

    claim = Finding(
        f"For {named(system)}, listeners answered “{SIGNALS[question.type]}” rightly in ",
        rate(design.hits, 1),
        " and wrongly in ",
        rate(design.false_alarms, 0),
    )
    row, effect = tests.to_dict("index")[system], effect_of(tests, system, question.name, "d′")
    if math.isnan(effect.p):
        return Section(findings=(Finding(claim, "; the model gives no d′."),))
    evidence = effect.evidence()
    verdict = ", which is not reliably different from guessing"
    if effect.reliable:
        verdict = f", which is reliably {'better' if effect.estimate > 0 else 'worse'} than guessing"
    bias = Evidence(row["bias"], row["bias_lower"], row["bias_upper"], label="c:")
    lean = "They had no reliable bias "
    if row["bias_lower"] > 0 or row["bias_upper"] < 0:
        lean = f"They leaned {'away from' if row['bias'] > 0 else 'towards'} that answer "
    size = f" (d′ {number(effect.estimate)})"
    if not effect.reliable:
        size = f"; d′ could be anything from {interval(evidence.lower, evidence.upper)}"
    return Section(
        findings=(Finding(claim, verdict, " ", evidence, ". ", lean, bias, "."),),
        headlines=(Finding(claim, verdict, size, "."),),
    )


def _summary(table: pd.DataFrame, question: Question) -> Finding:
    told = (table["p_holm"] < ALPHA) & (table["d_prime"] > 0)
    rest = (
        f"; it was not for {a_few(list(table.loc[~told, 'system']), 6)}"
        if 0 < told.sum() < len(table)
        else ""
    )
    systems = counted(len(table), "system")
    return Finding(
        f"In {topic(question)}, d′ was reliably above zero for {told.sum()} of the {systems}{rest}."
    )
