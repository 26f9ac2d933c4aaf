import subprocess
import sys
from pathlib import Path

import pytest

from soundalike.stimuli.errors import InputError
from soundalike.stimuli.files import replace_files

OLD = {"trials.csv": b"old", "listeners.csv": b"old", "audit.csv": b"old"}
NEW = {"trials.csv": b"new", "listeners.csv": b"new", "figures/a.svg": b"new"}
KILLED_AT_A_MOVE = f"""
import os, pathlib, sys
from soundalike.stimuli.files import replace_files
moves, rename = iter(range(int(sys.argv[2]), -1, -1)), pathlib.Path.rename
pathlib.Path.rename = lambda *paths: rename(*paths) if next(moves) else os._exit(9)
replace_files(pathlib.Path(sys.argv[1]), {NEW}, ["audit.csv"])
"""


def contents(folder, pattern="*"):
    files = filter(Path.is_file, folder.rglob(pattern))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("held", OLD)
def test_a_file_that_is_open_elsewhere_leaves_the_whole_old_set(tmp_path, monkeypatch, held):
    replace_files(tmp_path, OLD)
    rename = Path.rename

    def as_on_windows(source, target):
        if source == tmp_path / held:
            raise PermissionError(13, "The file is being used by another process")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    with pytest.raises(InputError, match=f"{held} cannot be replaced: it is open"):
        replace_files(tmp_path, NEW, ["audit.csv"])
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize("moves", range(6))
def test_a_kill_never_mixes_two_sets_and_the_next_run_tidies_up(tmp_path, moves):
    replace_files(tmp_path, OLD)
    assert subprocess.run([sys.executable, "-c", KILLED_AT_A_MOVE, tmp_path, str(moves)]).returncode == 9
    left = contents(tmp_path, "*.*")
    assert len(set(left.values())) <= 1
    assert "trials.csv" not in left or left == OLD
    replace_files(tmp_path, NEW, ["audit.csv"])
    assert contents(tmp_path) == NEW
