"""Small studies made of tones."""

import json
import os
import secrets
import shutil
import sqlite3
from contextlib import closing
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd

from soundalike.app.store.engines import URL_VARIABLE
from soundalike.app.store.setup import create
from soundalike.app.store.store import sign
from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.starter import Starter, make_study
from soundalike.stimuli.audio import write_wav

PAPER_BLOCK = {"questions": ["intelligibility", "similarity"]}


def tone_table(folder, *, speakers=2, systems=("alder", "birch"), items=1, seconds=0.3):
    """A crossed design with one tone of its own for each recording. Speakers alternate between two sets."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, (speaker, system, item) in enumerate(
        product(range(speakers), ("original", *systems), range(items))
    ):
        file = folder / f"{number}.wav"
        write_wav(file, 0.1 * np.sin(2 * np.pi * (300 + number) * np.arange(16000 * seconds) / 16000), 16000)
        rows.append(
            {
                "file": str(file),
                "speaker": f"spk{speaker}",
                "speaker_set": ("standard", "accented")[speaker % 2],
                "system": system,
                "item": f"item{item}",
                "text": f"this is sentence {'abcdefghijklmnopqrstuvwxyz'[speaker % 26]} {item}",
                "accent": ("American", "British")[speaker % 2],
            }
        )
    return pd.DataFrame(rows)


def write_settings(folder, *, rehearsal=True, **settings):
    """Replace study.yaml. By default: the paper's questions, after the default screening."""
    folder.settings.write_text(json.dumps({"rehearsal": rehearsal, "blocks": [PAPER_BLOCK], **settings}))


@cache
def _made_once(rehearsal, **design):
    """Standardising and migrating cost more than most tests. The folder lasts as long as the process."""
    kept = TemporaryDirectory()
    with patch.dict(os.environ, {URL_VARIABLE: ""}):
        table = tone_table(Path(kept.name, "tones"), **design)
        make_study(Path(kept.name, "study"), table, Starter(rehearsal=rehearsal))
    return kept


def _own_secret(folder):
    folder.secret.write_text(secrets.token_hex(32))
    with closing(sqlite3.connect(folder.database, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous=OFF")
        database.execute("UPDATE study SET id = ?", [sign(folder.secret.read_bytes(), "study")])


def tone_study(parent, *, design=None, rehearsal=True, **settings):
    """A study in `parent`/study. `design` goes to `tone_table`, and the rest into study.yaml."""
    design = {key: tuple(value) if key == "systems" else value for key, value in (design or {}).items()}
    made = Path(_made_once(rehearsal, **design).name, "study")
    folder = StudyFolder(shutil.copytree(made, parent / "study"))
    if os.environ.get(URL_VARIABLE):
        shutil.rmtree(folder.data)
        create(folder, rehearsal=rehearsal)
    else:
        _own_secret(folder)
    write_settings(folder, rehearsal=rehearsal, **settings)
    return folder


NO_SCREENING = {"eligibility": [], "demographics": [], "headphones": None, "headphone_tests": []}
