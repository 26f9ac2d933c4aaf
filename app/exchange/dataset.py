"""A study's answers as tables, whether they come from its database, an import or a user's own file."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import is_zipfile

import pandas as pd

from ...stimuli.errors import InputError
from ...stimuli.files import replace_files
from .answer_tables import read_listeners, read_trials
from .codebook import read_codebook
from .formats.sheets import sheet_titles
from .tables import csv_chunks, read_table

_BESIDE_TRIALS = ("other_trials", "listeners", "codebook", "audit")


@dataclass(frozen=True)
class Dataset:
    trials: pd.DataFrame
    """Every answer of every listener, of every kind of trial."""
    listeners: pd.DataFrame | None = None
    codebook: pd.DataFrame | None = None
    audit: pd.DataFrame | None = None


def dataset_tables(dataset: Dataset, *, everything: bool = False) -> dict[str, pd.DataFrame]:
    """The tables by file name, without `.csv`.

    `trials` has the test trials of included listeners and `other_trials` the rest, unless `everything`.
    """
    trials, listeners = dataset.trials, dataset.listeners
    tables: dict[str, pd.DataFrame | None] = {"trials": trials}
    if not everything:
        main = trials["kind"] == "test" if "kind" in trials else pd.Series(True, trials.index)
        if listeners is not None:
            main &= ~trials["listener"].isin(listeners.loc[~listeners["included"].astype(bool), "listener"])
        tables = {"trials": trials[main], "other_trials": trials[~main]}
    tables |= {"listeners": listeners, "codebook": dataset.codebook, "audit": dataset.audit}
    return {name: table for name, table in tables.items() if table is not None}


def write_dataset(dataset: Dataset, out: Path, *, everything: bool = False) -> list[Path]:
    """All the tables or none: new ones never stand beside those of an earlier export."""
    tables = dataset_tables(dataset, everything=everything)
    files = {f"{name}.csv": csv_chunks(table) for name, table in tables.items()}
    replace_files(out, files, [f"{name}.csv" for name in _BESIDE_TRIALS])
    return [out / name for name in files]


def read_dataset(path: Path) -> Dataset:
    """A trial table, or an export's folder.

    Only a table named `trials` takes in the other answers beside it. Under another name it is of the user's
    own making, such as a subset, and takes just the scales and the verdicts on its own listeners.
    """
    if path.is_dir():
        path = path / "trials.csv"
    beside = {name: file for name in _BESIDE_TRIALS if (file := path.with_name(f"{name}.csv")).is_file()}
    whole = path.stem.lower() == "trials"
    codebook = read_codebook(beside["codebook"]) if "codebook" in beside else None
    trials = read_trials(path, codebook)
    if is_zipfile(path) and {"trials", "listeners"} <= set(sheet_titles(path)):
        raise InputError(f"{path} is a whole export, whose exclusions would be missed. Use its trials.csv.")
    if whole and "other_trials" in beside:
        trials = _stacked(trials, read_trials(beside["other_trials"], codebook))
    if trials.empty:
        raise InputError(f"{path} holds no answers.")
    listeners = read_listeners(beside["listeners"], trials["listener"]) if "listeners" in beside else None
    if listeners is not None and not whole:
        listeners = listeners[listeners["listener"].isin(trials["listener"].unique())].reset_index(drop=True)
    audit = read_table(beside["audit"]).reset_index(drop=True) if whole and "audit" in beside else None
    return Dataset(trials.reset_index(drop=True), listeners, codebook, audit)


def _stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([first, second])
    in_one = both[first.columns.symmetric_difference(second.columns)]
    return both.fillna(dict.fromkeys(in_one.select_dtypes(exclude="number").columns, ""))
