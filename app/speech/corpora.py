"""Corpora of native speech, from which accent vectors are trained."""

import csv
import hashlib
import os
from pathlib import Path

import pandas as pd

from ...stimuli.errors import InputError
from ..exchange.tables import read_table, write_table

COLUMNS = ["file", "text", "speaker", "dialect"]
COMMON_VOICE = {
    "path": "file",
    "sentence": "text",
    "client_id": "speaker",
    "accents": "dialect",
    "accent": "dialect",
    "variant": "variant",
}


def read_corpus(path: Path) -> pd.DataFrame:
    """The clips that have a text, with `path`, from a table, a Common Voice folder or one of its tables."""
    table = path / "validated.tsv" if path.is_dir() else path
    if not table.is_file():
        raise InputError(
            f"{table} does not exist. Give a Common Voice folder, or a table with file and text."
        )
    with table.open("rb") as file:
        common_voice = file.read(10) == b"client_id\t"
    clips = (
        _read_common_voice(table) if common_voice else read_table(table, required=COLUMNS[:2], known=COLUMNS)
    )
    clips = clips.reindex(columns=COLUMNS, fill_value="")
    clips = clips[clips["text"] != ""].drop_duplicates("file")
    if clips.empty:
        raise InputError(f"{table} lists no clip with a text.")
    folder = table.parent.absolute() / ("clips" if common_voice else "")
    files = clips["file"].str.replace("\\", "/")
    # Column-wise, since Common Voice lists up to two million clips.
    return clips.assign(path=files.where(files.str.match(r"/|[A-Za-z]:/"), f"{folder}/" + files))


def _read_common_voice(table: Path) -> pd.DataFrame:
    """These tables quote nothing, so a quotation mark is part of its sentence."""
    try:
        clips = pd.read_csv(
            table,
            sep="\t",
            quoting=csv.QUOTE_NONE,
            dtype="str",
            na_filter=False,
            usecols=COMMON_VOICE.__contains__,
        ).rename(columns=COMMON_VOICE)
    except ValueError as error:
        raise InputError(f"{table} is not as Common Voice wrote it ({error}). Unpack it again.") from None
    if "variant" in clips:
        clips["dialect"] = clips["dialect"].mask(clips["dialect"] == "", clips["variant"])
    return clips


def write_corpus(clips: pd.DataFrame, out: Path) -> None:
    """Files are named relative to the table, so the two can move to another computer together."""
    files = [
        Path(os.path.relpath(Path(path).resolve(), out.parent.resolve())).as_posix() for path in clips["path"]
    ]
    write_table(clips.assign(file=files)[[*COLUMNS, "seconds", "dnsmos"]].round(3), out)


def fingerprint(clips: pd.DataFrame) -> str:
    """A hash of the clips' audio, texts and speakers, wherever they are kept."""
    digest = hashlib.sha256(repr(clips[["text", "speaker"]].to_numpy().tolist()).encode())
    for path in clips["path"]:
        digest.update(Path(path).read_bytes())
    return digest.hexdigest()
