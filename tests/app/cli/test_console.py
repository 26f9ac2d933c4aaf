import os
import subprocess
import time

from soundalike.app.cli import console
from support.command import SOUNDALIKE


def test_redirected_output_holds_any_character_whatever_the_code_page(tmp_path):
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [*SOUNDALIKE, "backup", "语音−1", "--out", "b.zip"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
    )
    assert done.stderr.decode().startswith("语音−1 does not exist")


def test_long_work_writes_lines_to_a_log_even_within_one_step_and_short_work_none(monkeypatch, capsys):
    with console.progress("Reading") as report:
        report(1, 1)
    monkeypatch.setattr(console, "_FIRST_LINE_SECONDS", 0.05)
    monkeypatch.setattr(console, "_LINE_SECONDS", 0.05)
    written, deadline = "", time.monotonic() + 30
    with console.progress("Fitting models") as report:
        report(1, 9)
        while written.count("Fitting models: 1 of 9") < 2:
            assert time.monotonic() < deadline
            time.sleep(0.02)
            written += capsys.readouterr().err
    assert "Reading" not in written
