"""Any table, with the columns of a formula read as numbers or as factors."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from ...analysis.models import FitWarning
from ...analysis.models.formulas.formula import Formula
from ...stimuli.errors import InputError
from ...stimuli.listing import some
from .codebook import read_codebook
from .formats import cells
from .rating_checks import require_on_scale
from .tables import read_table

NAMES = ("listener", "stimulus", "recording", "speaker", "speaker_set", "system", "item")
"""Columns that hold names even when these are numbers."""
MISSING_CODES = (-99, -999)
LOWEST_POINT = -10
"""Among numbers that go lower than this, such as levels in dB, −99 may be meant."""
TRUTH_WORDS = ("true", "false")


def read_model_table(
    path: Path,
    formulas: Sequence[Formula],
    levels: Mapping[str, list[str]],
    where: Mapping[str, list[str]],
    ordinal: bool,
) -> tuple[pd.DataFrame, list[FitWarning]]:
    """The formulas' columns in the rows that `where` keeps, and what the reader of a result must be told.

    `levels` makes a column a factor, and may give its first levels.
    """
    used = list(dict.fromkeys(name for f in formulas for name in f.columns_of(f.response, *f.variables)))
    table = read_table(path, required=list(dict.fromkeys([*used, *levels, *where])))
    for name, values in where.items():
        table = table[table[name].isin(_found(table[name], path, values))]
    if table.empty:
        raise InputError(f"{path}: there are no rows to fit.")
    response = formulas[0].columns_of(formulas[0].response)[0]
    if "question" not in (*used, *where):
        _require_one_question(table, path, response)

    parsers: dict[str, cells.Parser] = {}
    calculated = {name for formula in formulas for name in formula.numeric_columns}
    predictors = {name for formula in formulas for name in formula.predictors}
    for name in used:
        if name in calculated or (name == response and not ordinal):
            parsers[name] = cells.numbers
        elif name == response:
            parsers[name] = partial(_scale, levels=levels.get(name, []))
        elif name in predictors and name not in (*levels, *NAMES) and cells.mostly_numbers(table[name]):
            parsers[name] = _covariate
        else:
            parsers[name] = partial(_factor, first=levels.get(name, []))
    data = cells.parse(table[used], path, parsers)
    if data[response].dtype == float:
        _check_ratings(data[response].dropna(), table, path, ordinal and response not in calculated)
    return data, list(_cautions(table, formulas[0]))


def _found(column: pd.Series, path: Path, values: list[str]) -> list[str]:
    """The values as the column spells them. Programs differ in the case of true and false."""
    found = column.unique()
    truth = {text.lower(): text for text in found if text.lower() in TRUTH_WORDS}
    spelled = [value if value in found else truth.get(value.lower(), value) for value in values]
    if absent := [value for value in spelled if value not in found]:
        raise InputError(f"{path}: no row has {column.name} {absent[0]!r}. It holds {some(found, 30)}.")
    return spelled


def _require_one_question(table: pd.DataFrame, path: Path, response: str) -> None:
    questions = list(table.question[table[response] != ""].unique()) if "question" in table else []
    if len(questions) > 1:
        raise InputError(
            f"{path}: {response} answers several questions: {some(questions, 30)}. "
            f"Choose one, as in --where question={questions[0]}."
        )


def _check_ratings(values: pd.Series, table: pd.DataFrame, path: Path, ordinal: bool) -> None:
    """Ratings get the checks of `analyze`. Other numbers can be anything but a code for a missing answer."""
    is_rating = values.name == "rating"
    if ordinal or (is_rating and (values % 1 == 0).all()):
        beside = path.with_name("codebook.csv")
        codebook = read_codebook(beside) if is_rating and beside.is_file() else None
        questions = table.question[values.index] if "question" in table else None
        remedy = (
            f"list the scale, lowest first: --levels {values.name}=1,2,3" if ordinal else "rename the column"
        )
        try:
            require_on_scale(values, path, questions, codebook)
        except InputError as error:
            raise InputError(*error.problems, f"To fit these values as they are, {remedy}.") from None
    elif len(codes := values[values.isin(MISSING_CODES)]) and (values.drop(codes.index) > LOWEST_POINT).all():
        message = (
            f"{values.name} is {codes.iloc[0]:g}, which looks like a code for no answer. Empty the cell."
        )
        raise InputError(cells.problem_in(codes, path, message))


def _cautions(table: pd.DataFrame, formula: Formula) -> Iterator[FitWarning]:
    if "rehearsal" in table and table.rehearsal.str.lower().eq("true").any():
        yield FitWarning("simulated", "These are simulated rehearsal data.")
    terms = [*formula.fixed.terms, *(term.group for term in formula.random)]
    if "speaker_set" in table and any("speaker" in term and "speaker_set" not in term for term in terms):
        speakers = table.loc[table.speaker_set != "", ["speaker", "speaker_set"]].drop_duplicates().speaker
        if len(shared := speakers[speakers.duplicated() & (speakers != "")].unique()):
            yield FitWarning(
                "crossed_names",
                f"Speaker names occur in several speaker sets ({some(shared, 4)}). As in R, the formula "
                "takes each name as one person, which can make a difference between sets look too sure.",
                "If they are different people, as `analyze` assumes, write speaker_set:speaker for speaker.",
            )


def _covariate(column: pd.Series, path: Path) -> pd.Series:
    try:
        return cells.numbers(column, path)
    except InputError as error:
        raise InputError(*error.problems, f"If these are levels, add --factor {column.name}.") from None


def _factor(column: pd.Series, path: Path, first: list[str]) -> pd.Series:
    if column.name == "listener":
        cells.refuse_totals(column, path)
    column = cells.labels(cells.whole(column), path)
    rest = sorted(set(column.unique()) - {""})
    if cells.holds_numbers(column) and not cells.MISSING.intersection(map(str.lower, rest)):
        rest.sort(key=lambda text: cells.number(text) or 0)
    order = dict.fromkeys([*_found(column, path, first), *rest])
    return column.where(column != "").astype(pd.CategoricalDtype(list(order)))


def _scale(column: pd.Series, path: Path, levels: list[str]) -> pd.Series:
    if not levels and cells.mostly_numbers(column):
        return cells.numbers(column, path)
    found = [text for text in column.unique() if text in levels or text.lower() not in cells.MISSING]
    if not levels and len(found) <= 2:
        levels = sorted(found)
    remedy = f", which has no place on the scale. List it all, lowest first: --levels {column.name}=A,B,C."
    cells.refuse(column, path, {text: remedy for text in found if text not in levels})
    return column.where(column.isin(levels)).astype(
        pd.CategoricalDtype(list(dict.fromkeys(levels)), ordered=True)
    )
