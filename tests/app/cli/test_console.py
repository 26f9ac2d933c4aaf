import os
import subprocess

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


def test_long_work_writes_a_line_now_and_then_to_a_log(monkeypatch, capsys):
    now = [0]
    monkeypatch.setattr(console.time, "monotonic", lambda: now[0])
    with console.progress("Fitting models") as report:
        for now[0] in range(25):
            report(now[0], 25)
    lines = [line.partition(" ")[2] for line in capsys.readouterr().err.splitlines()]
    assert lines == [f"Fitting models: {done} of 25" for done in (2, 12, 22)]
