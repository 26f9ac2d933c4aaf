"""The columns that the standard tests are analysed from, worked out from imported answers.

Every outcome faces a system, never a side of the screen.
"""

from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np
import pandas as pd

from ....stimuli.errors import InputError
from ....stimuli.listing import some
from ....stimuli.manifest import ORIGINAL
from ..formats import cells
from ..formats.spelling import plain
from .export import translated
from .mapping import SYSTEM_FIELDS, MappedQuestion

TIE = "tie"
_MARKS = {
    **dict.fromkeys(("right", "correct", "true", "yes", "1", "1.0"), 1.0),
    **dict.fromkeys(("wrong", "incorrect", "false", "no", "0", "0.0"), 0.0),
    TIE: np.nan,
}
_SIGNALS = {"same_different": {"same": 1.0, "different": 0.0}, "real_fake": {"fake": 1.0, "real": 0.0}}
_MUSHRA_TOP = 100


def with_outcomes(
    answers: pd.DataFrame, question: MappedQuestion, real: Collection[str], path: Path
) -> pd.DataFrame:
    """One question's answers. `real` names the systems that are real speech."""
    if question.type in _OUTCOMES:
        answers = _OUTCOMES[question.type](answers, question, real, path)
    if question.scale:
        answers = answers.assign(value=answers["rating"].map(dict(enumerate(question.points, start=1))))
    return answers


def _paired(answers: pd.DataFrame, question: MappedQuestion, real: Collection[str]) -> pd.DataFrame:
    """With all of `SYSTEM_FIELDS`, as far as the entries give them or imply them."""
    given = answers.reindex(columns=list(SYSTEM_FIELDS)).astype("str").fillna("")
    tested, baseline, first, second = (given[name] for name in SYSTEM_FIELDS)
    # The baseline is the one named, or else real speech, or else the later in the alphabet.
    standing = {name: (name == question.baseline, name in real, name) for name in {*first, *second}}
    ranks = {name: rank for rank, name in enumerate(sorted(standing, key=standing.__getitem__))}
    first_is_baseline = first.map(ranks) > second.map(ranks)
    by_side = (tested == "") & (baseline == "") & (first != "") & (second != "")
    tested = tested.mask(by_side, first.mask(first_is_baseline, second))
    baseline = baseline.mask(by_side, second.mask(first_is_baseline, first))
    if ((tested == "") | (baseline == ""))[answers["kind"] == "test"].any():
        raise InputError(
            f"A question of the type {question.type} compares two systems. Give each of its entries "
            "first_system and second_system, or tested_system and baseline_system."
        )
    if question.baseline and question.baseline not in set(baseline):
        raise InputError(f"No answer has the baseline {question.baseline}. Name one of the systems compared.")
    pairing = tested + " vs " + baseline
    labels = [
        answers[name] for name in ("speaker", "item") if name in answers and (answers[name] != "").any()
    ]
    stimulus = pairing
    for label in labels:
        stimulus = stimulus + "/" + label
    return answers.assign(
        stimulus=answers["stimulus"].mask(answers["stimulus"] == "", stimulus),
        tested_system=tested,
        baseline_system=baseline,
        first_system=first,
        second_system=tested.mask(first == tested, baseline).where(first != "", ""),
        system=answers["system"].mask(answers["system"] == "", pairing),
    )


def _comparison(
    answers: pd.DataFrame, question: MappedQuestion, real: Collection[str], path: Path
) -> pd.DataFrame:
    """An entry that names a `second_system` holds ratings of the second sound against the first."""
    by_side = answers["second_system"] != "" if "second_system" in answers else False
    answers = _paired(answers, question, real)
    turned = by_side & (answers["second_system"] != answers["tested_system"])
    return answers.assign(rating=answers["rating"].mask(turned, len(question.labels) + 1 - answers["rating"]))


def _system_meant(words: pd.Series, answers: pd.DataFrame, path: Path) -> pd.Series:
    """The system that `first`, `second`, `tested` or `baseline` stands for. Empty for a tie."""
    named = (words == answers["tested_system"]) | (words == answers["baseline_system"])
    meanings = translated(words, plain)
    systems = words.where(named, "")
    for field in SYSTEM_FIELDS:
        systems = systems.mask(~named & (meanings == field.removesuffix("_system")), answers[field])
    unknown = words[(systems == "") & (meanings != TIE) & (answers["kind"] == "test")]
    remedy = (
        ", which is neither of the trial's systems. Under `options`, say which values mean first, second, "
        "tested, baseline or tie; the first two need the entry's first_system."
    )
    cells.refuse(unknown, path, dict.fromkeys(unknown, remedy))
    return systems


def _preference(
    answers: pd.DataFrame, question: MappedQuestion, real: Collection[str], path: Path
) -> pd.DataFrame:
    answers = _paired(answers, question, real)
    preferred = _system_meant(answers["response"], answers, path)
    offered = answers["tested_system"] + ";" + answers["baseline_system"]
    return answers.assign(response=preferred, tie=(preferred == "").astype(float), options=offered)


def _abx(answers: pd.DataFrame, question: MappedQuestion, real: Collection[str], path: Path) -> pd.DataFrame:
    """The cells say which sound was chosen, if the entry says which was `expected`; else whether rightly."""
    if "expected" not in answers or (answers["expected"] == "").all():
        return answers.assign(correct=_coded(answers["response"], _MARKS, path, "right, wrong or tie"))
    if not any(field in answers and (answers[field] != "").any() for field in SYSTEM_FIELDS):
        return answers
    answers = _paired(answers, question, real)
    chosen, expected = (_system_meant(answers[name], answers, path) for name in ("response", "expected"))
    correct = (chosen == expected).astype(float).where(chosen != "")
    return answers.assign(response=chosen, expected=expected, correct=correct)


def _detection(
    answers: pd.DataFrame, question: MappedQuestion, real: Collection[str], path: Path
) -> pd.DataFrame:
    signals = _SIGNALS[str(question.type)]
    truth = answers["expected"] if "expected" in answers else pd.Series("", answers.index, name="expected")
    if question.type == "real_fake":
        by_system = answers["system"].isin([ORIGINAL, *real]).map({True: "real", False: "fake"})
        truth = truth.mask((truth == "") & (answers["system"] != ""), by_system)
    if (truth == "").any():
        raise InputError(f"Give each entry of a {question.type} question the truth, as `expected`.")
    signal, said = (
        _coded(each, signals, path, " or ".join(signals)) for each in (truth, answers["response"])
    )
    return answers.assign(expected=truth, signal=signal, said_signal=said, correct=(signal == said) * 1.0)


def _coded(words: pd.Series, codes: dict[str, float], path: Path, meanings: str) -> pd.Series:
    unknown = [word for word in words.unique() if plain(word) not in codes]
    cells.refuse(words, path, dict.fromkeys(unknown, f". Under `options`, say whether it means {meanings}."))
    return translated(words, lambda word: codes[plain(word)]).astype(float)


def _mushra(
    answers: pd.DataFrame, question: MappedQuestion, real: Collection[str], path: Path
) -> pd.DataFrame:
    if (answers.reindex(columns=["system", "item"], fill_value="") == "").any(axis=None):
        raise InputError(
            "Give each entry of a mushra question a `system`, and an `item` that names its page."
        )
    scores = answers["score"]
    outside = scores[~scores.between(0, _MUSHRA_TOP)].map(cells.as_text)
    cells.refuse(outside, path, dict.fromkeys(outside, ", but MUSHRA's scale runs from 0 to 100."))
    roles = {ORIGINAL: "hidden_reference"} if question.hidden_reference is None else {}
    for role in ("hidden_reference", "low_anchor", "mid_anchor"):
        if system := getattr(question, role):
            if not (answers["system"] == system).any():
                systems = some(answers["system"].unique(), 30)
                raise InputError(f"{role} is {system}, which no answer has. The systems are {systems}.")
            roles[system] = role
    # A listener who met a page twice has two trials of it.
    page = [answers[name].to_numpy() for name in ("listener", "speaker", "item")]
    repeat = answers.groupby([*page, answers["system"].to_numpy()]).cumcount().to_numpy()
    number = answers.groupby([*page, repeat], sort=False).ngroup() + 1
    return answers.assign(
        slot_role=answers["system"].map(roles).fillna("test"),
        value=scores,
        trial=answers["listener"] + "-" + number.astype("str"),
    )


_OUTCOMES: dict[str | None, Callable[[pd.DataFrame, MappedQuestion, Collection[str], Path], pd.DataFrame]] = {
    "comparison": _comparison,
    "preference": _preference,
    "abx": _abx,
    "same_different": _detection,
    "real_fake": _detection,
    "mushra": _mushra,
}
