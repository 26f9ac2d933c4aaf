"""Gather what a report is made from: a study or a trial table, and any acoustic results."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.inference.inputs import Inputs
from ...analysis.report.wording import listed
from ...analysis.results import Question
from ...stimuli.errors import InputError
from ..study.folder import StudyFolder
from .acoustic_tables import read_distances, read_pair_distances, read_scores
from .dataset import Dataset, dataset_tables, read_dataset
from .formats import cells
from .formats.spelling import suggestion
from .tables import csv_chunks

READERS = {"distances": read_distances, "pair_distances": read_pair_distances, "scores": read_scores}
NOT_TERMS = (
    "listener",
    "question",
    "stimulus",
    "speaker",
    "recording",
    "rating",
    "response",
    "score",
    "correct",
)


def read_inputs(
    source: Path | None,
    *,
    distances: Path | None = None,
    scores: Path | None = None,
    terms: Sequence[str] = (),
    reference_set: str | None = None,
    reference_system: str | None = None,
) -> Inputs:
    """`source` is a study folder, an export's folder or a trial table. Arguments override the study's."""
    if source is None and distances is None and scores is None:
        raise InputError("Name a study folder or a trial table, or give --distances or --scores.")
    files = {"distances": distances, "scores": scores}
    if distances and (pairs := distances.with_name(f"pair_{distances.name}")).is_file():
        files["pair_distances"] = pairs
    given = {name: path for name, path in files.items() if path}
    if source is None:
        inputs = Inputs(title="Acoustic analysis")
    elif (source / "study.yaml").is_file() or (source.is_dir() and not (source / "trials.csv").is_file()):
        inputs = _from_study(source, [name for name in READERS if name.removeprefix("pair_") not in given])
    else:
        inputs = _from_table(source / "trials.csv" if source.is_dir() else source)
    inputs = replace(
        _with_results(inputs, given),
        terms=tuple(dict.fromkeys([*inputs.terms, *terms])),
        reference_set=reference_set or inputs.reference_set,
        reference_system=reference_system or inputs.reference_system,
    )
    return inputs if source is None else _with_terms(inputs, source)


def _from_study(path: Path, results: Sequence[str]) -> Inputs:
    # The database's libraries are slow to import, and a trial table needs none of them.
    from ..workspace.study import load_settings
    from .export import collect

    folder = StudyFolder.existing(path)
    settings, dataset = load_settings(folder), collect(folder)
    hashes = {
        f"{name}.csv, as exported": hashlib.sha256(b"".join(csv_chunks(table))).hexdigest()
        for name, table in dataset_tables(dataset).items()
    }
    title = settings.title[settings.languages[0]]
    inputs = replace(_from_dataset(dataset), title=title, hashes=hashes, **dict(settings.analysis))
    files = {name: file for name in results if (file := getattr(folder, name)).is_file()}
    return _with_fresh_results(inputs, folder, files) if files else inputs


def _with_fresh_results(inputs: Inputs, folder: StudyFolder, files: Mapping[str, Path]) -> Inputs:
    """Only the rows that still describe the study's audio. The answers need no audio, and always stand."""
    from ..workspace.provenance import stale_results
    from ..workspace.study import load_study

    try:
        study = load_study(folder.root)
    except InputError as error:
        note = (
            f"The report leaves out {listed(file.name for file in files.values())}, which cannot be checked "
            f"against the audio. Name them with --distances or --scores, or correct this: {error.problems[0]}"
        )
        return replace(inputs, notes=(note,))
    inputs, stale = _with_results(inputs, files), stale_results(study)
    for name, file in files.items():
        table = getattr(inputs, name)
        outdated = {encoder: why for (source, encoder), why in stale.items() if source == file}
        fresh = table[~table.get("encoder", pd.Series("", table.index)).isin(outdated)]
        notes = [f"{why} Until then, the report leaves those rows out." for why in outdated.values()]
        kept: dict[str, Any] = {name: fresh if len(fresh) else None}
        inputs = replace(inputs, **kept, notes=(*inputs.notes, *notes))
    return inputs


def _with_results(inputs: Inputs, files: Mapping[str, Path]) -> Inputs:
    tables: dict[str, Any] = {name: _with_alpha(READERS[name](path), path) for name, path in files.items()}
    return replace(inputs, **tables, hashes={**inputs.hashes, **_hashes(files.values())})


def _from_table(path: Path) -> Inputs:
    dataset = read_dataset(path)
    beside = [name for name in ("listeners", "codebook") if getattr(dataset, name) is not None]
    beside += ["other_trials"] * (path.stem.lower() == "trials")
    files = [path, *filter(Path.is_file, (path.with_name(f"{name}.csv") for name in beside))]
    return replace(_from_dataset(dataset), hashes=_hashes(files))


def _from_dataset(dataset: Dataset) -> Inputs:
    def described(table: str) -> tuple[Question, ...]:
        rows = [] if dataset.codebook is None else dataset.codebook.to_dict("records")
        return tuple(
            Question(row["name"], row["analysis"], tuple(json.loads(row["scale"] or "[]")), row["type"])
            for row in rows
            if row["table"] == table and row["analysis"]
        )

    return Inputs(
        trials=None if dataset.trials.empty else dataset.trials,
        listeners=dataset.listeners,
        questions=described("questions"),
        questionnaire=described("listeners"),
    )


def _with_terms(inputs: Inputs, source: Path) -> Inputs:
    """Make each term a column of the trials: numbers if it holds only numbers, and levels otherwise."""
    if inputs.trials is None:
        return inputs
    trials = _with_alpha(inputs.trials, source)
    listeners = pd.DataFrame() if inputs.listeners is None else inputs.listeners.set_index("listener")
    choices = [str(name) for name in (*trials, *listeners) if name not in NOT_TERMS]
    remedy = " Name a further column of the stimuli or of the listeners."
    problems = [
        f"{source}: {term} cannot be a model term.{suggestion(term, choices) or remedy}"
        for term in inputs.terms
        if term not in choices
    ]
    if problems:
        raise InputError(*problems)
    for term in inputs.terms:
        column = trials[term] if term in trials else trials["listener"].map(listeners[term]).rename(term)
        text = column.map({value: cells.as_text(value) for value in column.unique()}).astype("str")
        parse = cells.numbers if cells.holds_numbers(text) else cells.labels
        trials = trials.assign(**{term: parse(text, source)})
    return replace(inputs, trials=trials)


def _with_alpha(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """`alpha` counts as the accent vector's coefficient only where it holds numbers."""
    if (
        "alpha" in table
        and pd.api.types.is_string_dtype(table["alpha"])
        and cells.holds_numbers(table["alpha"])
    ):
        return table.assign(alpha=cells.numbers(table["alpha"], path))
    return table


def _hashes(paths: Iterable[Path]) -> dict[str, str]:
    hashes = {}
    for path in paths:
        with path.open("rb") as file:
            hashes[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes
