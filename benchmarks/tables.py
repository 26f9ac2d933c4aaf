"""Time writing, reading and importing simulated tables beside pandas, and standardising recordings.

python benchmarks/tables.py [--rows 1000000] [--stimuli TABLE]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from soundalike.app.exchange.dataset import Dataset, read_dataset
from soundalike.app.exchange.formats.workbook import write_workbook
from soundalike.app.exchange.importing.convert import import_dataset, read_export
from soundalike.app.exchange.importing.draft import draft_mapping
from soundalike.app.exchange.tables import read_table, write_table
from soundalike.app.workspace.recordings import add_recordings, inspect_recordings, read_stimuli


def timed(label, work):
    start = time.process_time()
    result = work()
    print(f"{label:<44}{time.process_time() - start:7.2f} CPU s", flush=True)
    return result


def simulated_trials(rows):
    """Thirty columns, from a few levels to a distinct value on every row."""
    random = np.random.default_rng(1)

    def labels(name, codes):
        return pd.array([f"{name}{code}" for code in range(codes.max() + 1)], dtype="str").take(codes)

    pairs = random.integers(600, size=rows)
    columns = {
        "listener": labels("L", np.arange(rows) // 100),
        "question": "similarity",
        "stimulus": labels("说话人/系统/句子", pairs),
        "speaker": labels("s", pairs // 30),
        "speaker_set": labels("set", pairs // 300),
        "system": labels("system", pairs % 3),
        "rating": random.integers(1, 6, size=rows).astype(float),
        "answered_at": labels("2025-03-01T", np.arange(rows)),
        "seconds": random.gamma(4, 2, size=rows).round(3),
    }
    columns |= {f"label_{n}": labels("level ", random.integers(4 * n + 2, size=rows)) for n in range(15)}
    return pd.DataFrame(columns | {f"count_{n}": random.integers(60, size=rows) for n in range(6)})


def time_tables(folder, rows):
    trials, path, mapping = simulated_trials(rows), folder / "trials.csv", folder / "mapping.yaml"
    print(f"{rows:,} rows of {trials.shape[1]} columns")
    timed("pandas to_csv", lambda: trials.to_csv(path, index=False))
    timed("write_table", lambda: write_table(trials, path))
    timed("pandas read_csv, as text", lambda: pd.read_csv(path, dtype=str, keep_default_na=False))
    timed("read_table", lambda: read_table(path))
    timed("read_dataset", lambda: read_dataset(path))
    mapping.write_text(
        timed("import table: draft", lambda: draft_mapping("table", read_export("table", [path])))
    )
    timed("import table: convert", lambda: import_dataset("table", [path], mapping))
    part, book = trials.head(rows // 50), folder / "trials.xlsx"
    timed(f"pandas to_excel, {len(part):,} rows", lambda: part.to_excel(book, index=False))
    timed(f"write_workbook, {len(part):,} rows", lambda: write_workbook(Dataset(part), book, everything=True))
    timed("read_table, that workbook", lambda: read_table(book))


def time_recordings(folder, table):
    level = {"sample_rate": 16000, "loudness": -26}
    added = timed("add_recordings", lambda: add_recordings(folder, read_stimuli(table), **level))
    for state in ("first time", "unchanged"):
        rows, _ = timed(
            f"inspect_recordings, {state}", lambda: inspect_recordings(folder, cache=folder, **level)
        )
    print(f"{len(added)} recordings, {rows['seconds'].sum() / 60:.0f} minutes of audio")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--stimuli", type=Path, help="a stimulus table whose recordings to standardise")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_tables(Path(scratch), options.rows)
        if options.stimuli:
            time_recordings(Path(scratch, "study"), options.stimuli)
