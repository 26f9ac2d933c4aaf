"""Gather what a report is made from: a study or a trial table, and any acoustic results."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.inference.inputs import Inputs
from ...analysis.inference.terms import reference_problem, term_problem
from ...analysis.results import Question
from ...stimuli.errors import InputError
from ...stimuli.listing import listed
from ..study.folder import StudyFolder
from ..study.sides import speaks_of_sides
from .accent_scores import read_accent_scores
from .acoustic_tables import read_distances, read_pair_distances, read_scores
from .dataset import Dataset, dataset_tables, read_dataset
from .formats import cells
from .tables import csv_chunks

READERS = {
    "distances": read_distances,
    "pair_distances": read_pair_distances,
    "scores": read_scores,
    "accent_scores": read_accent_scores,
}
COMPANIONS = {"pair_distances": ("distances", "pair_"), "accent_scores": ("scores", "accent_")}
"""Tables that go with another, and what stands before that one's file name in theirs."""


def read_inputs(
    source: Path | None,
    *,
    distances: Path | None = None,
    scores: Path | None = None,
    terms: Sequence[str] = (),
    reference_set: str | None = None,
    reference_system: str | None = None,
) -> Inputs:
    """Read what `analyse` needs. `source` is a study folder, an export's folder or a trial table.

    The other arguments are the options of `soundalike analyze`. `terms` add to the study's, and the rest
    override it.

    >>> inputs = read_inputs(Path("export/trials.csv"), distances=Path("distances.csv"), terms=["dialect"])
    """
    if source is None and distances is None and scores is None:
        raise InputError("Name a study folder or a trial table, or give --distances or --scores.")
    given = {name: path for name, path in (("distances", distances), ("scores", scores)) if path}
    replaced = {*given, *(name for name, (main, _) in COMPANIONS.items() if main in given)}
    for name, (main, prefix) in COMPANIONS.items():
        if main in given and (path := given[main].with_name(prefix + given[main].name)).is_file():
            given[name] = path
    if source is None:
        inputs = Inputs(title="Acoustic analysis")
    elif (source / "study.yaml").is_file() or (source.is_dir() and not (source / "trials.csv").is_file()):
        inputs = _from_study(source, [name for name in READERS if name not in replaced])
    else:
        inputs = _from_table(source / "trials.csv" if source.is_dir() else source)
    inputs = _without_what_the_answers_lack(_with_results(inputs, given))
    inputs = replace(
        inputs,
        terms=tuple(dict.fromkeys([*inputs.terms, *terms])),
        reference_set=reference_set or inputs.reference_set,
        reference_system=reference_system or inputs.reference_system,
    )
    return inputs if source is None else _with_terms(inputs, source)


def _from_study(path: Path, results: Sequence[str]) -> Inputs:
    # The database's libraries are slow to import, and a trial table needs none of them.
    from ..workspace.publishing import edit_notes
    from ..workspace.study import load_settings
    from .export import collect

    folder = StudyFolder.existing(path)
    settings, dataset = load_settings(folder), collect(folder)
    hashes = {
        f"{name}.csv, as exported": hashlib.sha256(b"".join(csv_chunks(table))).hexdigest()
        for name, table in dataset_tables(dataset).items()
    }
    title = settings.title[settings.languages[0]]
    notes = tuple(edit_notes(folder))
    inputs = replace(
        _from_dataset(dataset), title=title, hashes=hashes, notes=notes, **dict(settings.analysis)
    )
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
        return replace(inputs, notes=(*inputs.notes, note))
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
    if path.stem.lower() == "trials":
        beside.append("other_trials")
    files = [path, *filter(Path.is_file, (path.with_name(f"{name}.csv") for name in beside))]
    return replace(_from_dataset(dataset), hashes=_hashes(files))


def _from_dataset(dataset: Dataset) -> Inputs:
    def described(table: str) -> tuple[Question, ...]:
        rows = [] if dataset.codebook is None else dataset.codebook.to_dict("records")
        return tuple(
            _question(row, dataset.trials) for row in rows if row["table"] == table and row["analysis"]
        )

    return Inputs(
        trials=None if dataset.trials.empty else dataset.trials,
        listeners=dataset.listeners,
        questions=described("questions"),
        questionnaire=described("listeners"),
    )


def _question(row: Mapping[Any, Any], trials: pd.DataFrame) -> Question:
    """From its row of the codebook."""
    scale = tuple(json.loads(row["scale"] or "[]"))
    values = tuple(map(float, json.loads(row.get("values") or "[]")))
    question = Question(row["name"], row["analysis"], scale, row["type"], values, prompt=row["description"])
    marked = row.get("follows_side", "")
    return replace(question, follows_side=marked == "true" if marked else _follows_side(question, trials))


def _follows_side(question: Question, trials: pd.DataFrame) -> bool:
    """For an export by version 0.1.0, whose codebook does not say: a user's own question on a whole pair."""
    if question.type not in ("scale", "choice") or not {"side", "recording"} <= set(trials):
        return False
    recordings = trials.loc[trials["question"] == question.name, "recording"]
    return set(recordings.unique()) == {""} and speaks_of_sides(question.prompt, question.scale)


def _without_what_the_answers_lack(inputs: Inputs) -> Inputs:
    """A valid setting can name a level or a column that no answer has yet. That must not stop the report."""
    tables = [table for table in (inputs.trials, inputs.distances, inputs.scores) if table is not None]
    settings: dict[str, Any] = {}
    notes = []
    for key, factor in (("reference_set", "speaker_set"), ("reference_system", "system")):
        levels = [level for table in tables if factor in table for level in table[factor].unique()]
        if problem := reference_problem(factor, getattr(inputs, key), levels):
            settings[key] = None
            notes.append(f"study.yaml, analysis.{key} is passed over for these results. {problem}")
    terms = []
    for term in inputs.terms:
        if problem := term_problem(term, _columns(inputs)):
            notes.append(f"study.yaml, analysis.terms: the report leaves out {term}. {problem}")
        else:
            terms.append(term)
    if inputs.trials is None:
        notes = []  # Before the first answer, there is nothing that the settings could apply to.
    return replace(inputs, **settings, terms=tuple(terms), notes=(*inputs.notes, *notes))


def _columns(inputs: Inputs) -> list[str]:
    return [str(name) for table in (inputs.trials, inputs.listeners) if table is not None for name in table]


def _with_terms(inputs: Inputs, source: Path) -> Inputs:
    """Make each term a column of the trials: numbers if it holds only numbers, and levels otherwise."""
    if inputs.trials is None:
        return inputs
    trials = _with_alpha(inputs.trials, source)
    listeners = pd.DataFrame() if inputs.listeners is None else inputs.listeners.set_index("listener")
    if problems := list(filter(None, (term_problem(term, _columns(inputs)) for term in inputs.terms))):
        raise InputError(*(f"{source}: {problem}" for problem in problems))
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
