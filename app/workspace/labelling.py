"""Drafting a stimulus table for uploaded files: from the table that came with them, or from their paths."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

import pandas as pd
from pydantic import BaseModel

from ...stimuli import manifest
from ...stimuli.audio import SUFFIXES
from ...stimuli.errors import InputError
from ...stimuli.file_names import forward_slashes, same_name_key
from ...stimuli.files import write_atomically
from ...stimuli.folders import label
from ...stimuli.listing import some
from ...stimuli.proposal import propose_patterns
from ..exchange.formats.grids import names_found, read_grid
from ..exchange.tables import read_table, write_table
from .incoming import TABLE_SUFFIXES, Incoming

_ORIGIN = ".origin.json"


class LabelOrigin(BaseModel):
    """How the draft was made: from `table`, or else by `patterns`."""

    table: str = ""
    patterns: list[str] = []
    left_out: list[str] = []
    """The audio that got no row."""


def origin_of(incoming: Incoming) -> LabelOrigin:
    path = incoming.root / _ORIGIN
    return LabelOrigin.model_validate_json(path.read_bytes()) if path.exists() else LabelOrigin()


def draft_labels(incoming: Incoming, patterns: Sequence[str] = ()) -> None:
    """By `patterns` if there are any. Every `file` of the draft is one that was uploaded."""
    files = list(incoming.sizes())
    audio = [file for file in files if file.lower().endswith(SUFFIXES)]
    if not audio:
        raise InputError(f"No audio has been sent yet: no file ends in {', '.join(SUFFIXES)}.")
    source = "" if patterns else _stimulus_table_among(files, incoming)
    if source:
        table = read_table(incoming.root / source, required=["file"], known=manifest.COLUMNS)
        uploaded = _found_among(audio, table["file"], source)
    else:
        uploaded = _without_common_folder(audio)
        patterns = patterns or propose_patterns(list(uploaded))
        table = label(list(uploaded), patterns).table
    table = table.drop(columns="path", errors="ignore").assign(file=table["file"].map(uploaded))
    if "reference" in table:
        table["reference"] = table["reference"].map(uploaded).fillna(table["reference"])
    write_table(
        table.assign(**{name: "" for name in manifest.REQUIRED if name not in table}), incoming.labels
    )
    origin = LabelOrigin(
        table=source, patterns=list(patterns), left_out=sorted(set(audio) - set(table["file"]))
    )
    write_atomically(incoming.root / _ORIGIN, origin.model_dump_json().encode())


def _stimulus_table_among(files: Sequence[str], incoming: Incoming) -> str:
    """The table with a column `file` and the most of a stimulus table's other columns, if there is one."""
    fits = {}
    for file in (file for file in files if file.lower().endswith(TABLE_SUFFIXES)):
        head = read_grid(incoming.root / file, manifest.COLUMNS).head(40).to_numpy()
        if headers := [row for row in head if names_found(row, ["file"])]:
            is_named_so = PurePosixPath(file).stem.lower() == "stimuli"
            fits[file] = (is_named_so, names_found(headers[0], manifest.COLUMNS))
    return max(fits, key=lambda file: fits[file], default="")


def _without_common_folder(audio: Sequence[str]) -> dict[str, str]:
    """Each file by its path within the one folder that was dropped, whose name is no label."""
    tops = {PurePosixPath(file).parts[0] for file in audio}
    prefix = f"{tops.pop()}/" if len(tops) == 1 else ""
    return {file.removeprefix(prefix): file for file in audio}


def _found_among(audio: Sequence[str], named: "pd.Series[str]", table: str) -> Mapping[str, str]:
    """The upload that each cell means. A cell is only ever compared with their names, and never opened.

    A table made elsewhere may say `C:\\data\\anna\\1.wav` of the upload `anna/1.wav`, so the ends decide.
    """
    by_ending = defaultdict(list)
    for file in audio:
        for ending in _endings(file):
            by_ending[ending].append(file)
    exact = {same_name_key(file): file for file in audio}

    def meant(cell: str) -> str | None:
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(table), forward_slashes(cell)))
        if same_name_key(beside) in exact:
            return exact[same_name_key(beside)]
        own = _endings(forward_slashes(cell))
        # Either path must be the whole end of the other, or anna/1.wav could be taken for ben/1.wav.
        alike = {exact[ending] for ending in own if ending in exact} | set(
            by_ending.get(own[0], ()) if own else ()
        )
        return alike.pop() if len(alike) == 1 else None

    found = {cell: upload for cell in named.unique() if (upload := meant(cell))}
    if missing := [
        f"{cell or 'an empty cell'} (row {row})" for row, cell in named.items() if cell not in found
    ]:
        raise InputError(
            f"{table} names audio that was not sent, or not just once: {some(missing)}. Send it too."
        )
    return found


def _endings(path: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`, in one case."""
    parts = PurePosixPath(same_name_key(path)).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]
