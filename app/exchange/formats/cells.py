"""Turning columns of text into numbers, labels and truth values, with every doubt reported by row."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from ....stimuli.errors import InputError, Problem
from .spelling import plain

Parser = Callable[[pd.Series, Path], pd.Series]

MISSING = frozenset({"", "na", "n/a", "nan", "null", "<na>"})
"""How programs write a missing number, in lower case."""

_NOTHING = ("", "NA")
"""R writes an empty column back as NA."""
_MAX_PROBLEMS = 20
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_RESPELLED_NUMBER = re.compile(r"[0-9][.,][0-9]+[eE]\+[0-9]+|[0-9]{1,3}([,\xa0\u202f][0-9]{3})+")
_RANDOM_ID = re.compile(r"[a-z0-9][A-Z]+[0-9]*[a-z]|[a-z][A-Z]")
"""Capitals in the middle. Crowd platforms give such ids, two of which may differ only in case."""
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|avg|median|overall|std|stdev|合计|总计|平均值?|均值)[.:：]?",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
_TRUTH |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)


def as_text(value: object) -> str:
    """A value as a table shows it: 4.0 is 4, and a missing value is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return value.isoformat() if isinstance(value, date) else str(value)


def place(path: Path, rows: pd.Index) -> str:
    return f"{path}, row {rows[0]}" + (f" and {len(rows) - 1:,} more" if len(rows) > 1 else "")


def problem_in(cells: pd.Series, path: Path, message: str) -> Problem:
    """A problem that some cells of a column share, at the first one's row."""
    return Problem(message, str(path), (str(cells.name),), row=cells.index[0], more_rows=len(cells) - 1)


def refuse(cells: pd.Series, path: Path, reasons: Mapping[str, str]) -> None:
    """Raise one problem for each value in `reasons`, naming the rows that hold it."""
    problems: list[Problem | str] = [
        problem_in(cells[cells == value], path, f"{cells.name} is {_shown(value)}{reason}")
        for value, reason in islice(reasons.items(), _MAX_PROBLEMS)
    ]
    if len(reasons) > _MAX_PROBLEMS:
        problems.append(f"{path}: {len(reasons) - _MAX_PROBLEMS:,} more values of {cells.name} are wrong.")
    if problems:
        raise InputError(*problems)


def _shown(value: str) -> str:
    return repr(value[:80]) if value else "empty"


def parse(table: pd.DataFrame, path: Path, parsers: Mapping[str, Parser]) -> pd.DataFrame:
    """Apply each parser to its column, where the table has it, and report all problems together."""
    table = table.copy(deep=False)
    problems: list[Problem] = []
    for name, parser in parsers.items():
        try:
            if name in table:
                table[name] = parser(table[name], path)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return table


def number(text: str) -> float | None:
    """The number in a cell, with either decimal mark; NaN for a missing one; None for anything else."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    if text in MISSING:
        return math.nan
    if len(text) < 100 and _NUMBER.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
        return value
    return None


def numbers(cells: pd.Series, path: Path) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    texts: list[str] = distinct.tolist()
    values = [number(text) for text in texts]
    reasons = {
        text: ", which is not a number. Correct it, or leave the cell empty."
        for text, value in zip(texts, values, strict=True)
        if value is None
    }
    for text in _ambiguous(texts):
        reasons[text] = ", which may have a thousands separator. Use decimal points and no such separator."
    refuse(cells, path, reasons)
    return pd.Series(np.array(values, dtype=float)[codes], index=cells.index, name=cells.name)


def _ambiguous(texts: list[str]) -> list[str]:
    """Numbers such as 1,234 whose mark the rest of the column does not show to be the decimal one."""
    if not any("," in text for text in texts):
        return []
    doubtful = dict.fromkeys(filter(_MAYBE_THOUSANDS.fullmatch, texts))
    decimal_commas = any("," in text and text not in doubtful for text in texts)
    return [text for text in doubtful if ("." if decimal_commas else ",") in text]


def holds_numbers(cells: pd.Series) -> bool:
    """Whether every cell is a number or missing, and none is an identifier such as 007."""
    texts = [text for text in cells.unique() if text.lower() not in MISSING]
    return bool(texts) and all(number(text) is not None and not re.match(r"0[0-9]", text) for text in texts)


def mostly_numbers(cells: pd.Series, share: float = 0.8) -> bool:
    """Whether a column is meant to hold numbers, so that a mistyped cell is reported, not taken as a name."""
    counts = cells.value_counts()
    counts = counts[[str(text).lower() not in MISSING for text in counts.index]]
    if any(re.fullmatch("0[0-9]+", text) for text in counts.index):
        return False
    return bool(counts[[number(text) is not None for text in counts.index]].sum() > share * counts.sum())


def booleans(cells: pd.Series, path: Path, default: bool | None = None) -> pd.Series:
    """True or false. An empty cell is `default`, and a problem when there is none."""
    truth = {text: default if text in _NOTHING else _TRUTH.get(plain(text)) for text in cells.unique()}
    refuse(cells, path, {text: ". Write true or false." for text, value in truth.items() if value is None})
    return cells.map(truth).astype(bool)


def marks(cells: pd.Series, path: Path) -> pd.Series:
    """1 for true and 0 for false; NaN where the cell is missing."""
    given = ~cells.isin([text for text in cells.unique() if text.lower() in MISSING])
    return booleans(cells[given], path).astype(float).reindex(cells.index)


def is_truth(text: str) -> bool:
    return plain(text) in _TRUTH


def labels(cells: pd.Series, path: Path) -> pd.Series:
    """Names of levels, unchanged. Two spellings of one name are a problem, never two levels."""
    usual: dict[str, str] = {}
    reasons = {}
    for text in map(str, cells.value_counts(sort=False).sort_values(ascending=False, kind="stable").index):
        key = text if cells.name == "listener" and _RANDOM_ID.search(text) else plain(text).removesuffix(".0")
        if (first := usual.setdefault(key, text)) != text:
            reasons[text] = f", but other rows have {first!r}. Use one spelling, or clearly different names."
        elif _SPREADSHEET_ERROR.fullmatch(text):
            reasons[text] = ", a spreadsheet's error. Correct the formula."
        elif _RESPELLED_NUMBER.fullmatch(text):
            reasons[text] = ", a name that a spreadsheet took for a number. Format the column as text."
        elif _CONTROL.search(text):
            reasons[text] = ", which holds a line break or another hidden character. Remove it."
    refuse(cells, path, reasons)
    return cells


def names(cells: pd.Series, path: Path) -> pd.Series:
    """Labels that every row must have."""
    if cells.isin([""]).any():
        refuse(
            cells, path, {"": ". Fill it in, or remove a row that is not data, such as a total or a note."}
        )
    return labels(cells, path)


def refuse_totals(cells: pd.Series, path: Path) -> None:
    """A spreadsheet's summary row is not a listener, a speaker or a recording."""
    totals = [text for text in cells.unique() if _TOTAL.fullmatch(text)]
    refuse(cells, path, dict.fromkeys(totals, ", which looks like a summary. Remove the row, or rename it."))


def whole(cells: pd.Series) -> pd.Series:
    """Where all the numbers among some names are written like 12.0, they are 12."""
    numeric = [text for text in cells.unique() if _NUMBER.fullmatch(text[:100])]
    if not numeric or not all(text.endswith(".0") for text in numeric):
        return cells
    shorter = {text: text.removesuffix(".0") for text in numeric}
    return cells.map(lambda text: shorter.get(text, text))


def identifiers(cells: pd.Series, path: Path) -> pd.Series:
    """Names that may be numbers, such as those of listeners and speakers."""
    return names(whole(cells), path)


def one_of(words: Iterable[str], default: str = "") -> Parser:
    """A parser for a column of fixed words, written in any case."""
    spellings = {plain(word): word for word in words}
    remedy = f". Write one of {', '.join(spellings.values())}."

    def parser(cells: pd.Series, path: Path) -> pd.Series:
        meant = {text: default if text in _NOTHING else spellings.get(plain(text)) for text in cells.unique()}
        refuse(cells, path, {text: remedy for text, word in meant.items() if word is None})
        return cells.map(meant).astype("str")

    return parser
