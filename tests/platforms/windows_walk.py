"""A study from `init` to its report, and then a lab, on Windows. Run it with Soundalike's own Python.

Before each of Windows' hazards, the walk checks that the hazard is really there.
"""

import csv
import io
import subprocess
import sys
import time
import winreg
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import httpx
import psutil

import soundalike.stimuli

sys.path.append(str(Path(__file__).parents[1]))
from support.dashboard import PASSWORD, Dashboard, text_of

AUDIO = Path(soundalike.stimuli.__file__).parent / "demo" / "audio"
SOUNDALIKE = [sys.executable, "-m", "soundalike.app.cli.main"]
STUDY = "听力 étude"
PATIENCE_SECONDS = 900


def typed(line, folder, *, ok=True):
    """As a user types it into cmd.exe. Returns what it wrote, both streams being redirected to a file."""
    print("soundalike", line.encode("ascii", "replace").decode(), flush=True)
    file = f"{time.time_ns()}.txt"  # A desktop process that Wine starts along the way keeps it open.
    command = f"{subprocess.list2cmdline(SOUNDALIKE)} {line} > {file} 2>&1"
    done = subprocess.run(command, shell=True, cwd=folder, timeout=PATIENCE_SECONDS)
    output = (folder / file).read_text("utf-8")
    assert (done.returncode == 0) == ok, output
    assert "Traceback" not in output, output
    return output


def plain_python(code):
    """What a Python without Soundalike's precautions prints into a pipe."""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip()


def listeners_in(download, table):
    with ZipFile(io.BytesIO(download)) as tables:
        text = tables.read(f"answers/{table}.csv").decode("utf-8-sig")
    return {row["listener"] for row in csv.DictReader(io.StringIO(text))}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@contextmanager
def held_open(path):
    """As Excel holds a file."""
    with path.open():
        with suppress(PermissionError):
            path.unlink()
        assert path.exists()
        yield


def register_scripts_as_text():
    """As some editors' installers do. Only under Wine: a real registry is not ours to change."""
    try:
        winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"Software\Wine").Close()
    except FileNotFoundError:
        return
    with winreg.CreateKey(winreg.HKEY_CLASSES_ROOT, ".js") as key:
        winreg.SetValueEx(key, "Content Type", 0, winreg.REG_SZ, "text/plain")
    assert plain_python("import mimetypes; print(mimetypes.guess_type('main.js')[0])") == "text/plain"


@contextmanager
def served(command, folder):
    """A dashboard that is not yet signed in to, and the token of its sign-in link."""
    print("soundalike", command, flush=True)
    with subprocess.Popen([*SOUNDALIKE, command, folder, "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            link = httpx.URL(
                next(line for line in server.stdout if b"Dashboard:" in line).split()[1].decode()
            )
            with httpx.Client(base_url=link.join("/"), timeout=PATIENCE_SECONDS, trust_env=False) as client:
                while server.poll() is None:
                    with suppress(httpx.ConnectError):
                        client.get("health").raise_for_status()
                        break
                    time.sleep(0.2)
                yield Dashboard(client), link.params["token"]
        finally:
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                process.kill()


def make_and_analyse(folder):
    assert plain_python("print('\\N{MINUS SIGN}')") == ""  # It crashes.
    pattern = '--pattern "{speaker}_{system}_{item}.ogg"'
    said = typed(f'init "{STUDY}" --stimuli "{AUDIO}" {pattern} --rehearsal --language zh', folder)
    assert STUDY in said, said
    typed(f'check "{STUDY}"', folder)
    typed(f'simulate "{STUDY}" --listeners 12', folder)
    assert "−" in typed(f'analyze "{STUDY}" --out results', folder)
    assert (folder / "results" / "report.html").stat().st_size > 10_000


def export_over_an_open_file(folder):
    answers = folder / "answers"
    typed(f'export "{STUDY}" --all --out answers', folder)
    before = contents(answers)
    typed(f'simulate "{STUDY}" --listeners 4', folder)
    with held_open(answers / "listeners.csv"):
        assert "open in another program" in typed(f'export "{STUDY}" --all --out answers', folder, ok=False)
    assert contents(answers) == before


def serve_and_erase_from_an_open_file(folder):
    register_scripts_as_text()
    with served("serve", folder / STUDY) as (dashboard, token):
        script = dashboard.client.get("static/listener/main.js")
        assert script.headers["content-type"].startswith("text/javascript")
        dashboard.do("/sign-in/link", token=token).do("/downloads/csv").wait_for_job(PATIENCE_SECONDS)
        (download,) = (folder / STUDY / "data" / "reports").rglob("*.zip")
        assert "L0001" in listeners_in(download.read_bytes(), "listeners")
        with held_open(download):
            reply = dashboard.post("/listeners/1/erase", code="L0001")
            said = text_of(dashboard.client.get(reply.headers["location"]))
            assert f"{download.parent}, which could not be deleted" in said, said
            assert dashboard.get("/downloads/csv/answers.zip").status_code == 404
        dashboard.text("/downloads")
        assert not download.exists()


def restore_into_a_lab(folder):
    typed(f'backup "{STUDY}" --out backup.zip', folder)
    (folder / "lab").mkdir()
    assert f'soundalike serve "lab\\{STUDY}"' in typed(f'restore backup.zip "lab\\{STUDY}"', folder)
    with served("lab", folder / "lab") as (lab, token):
        lab.do("/sign-in/first", token=token, name="admin", password=PASSWORD)
        study = lab.do("/studies/take-on", study=STUDY).study(STUDY)
        assert lab.client.get(f"s/{STUDY}/").status_code == 200

        study.do("/downloads/report").do("/downloads/stop").wait_for_job(PATIENCE_SECONDS)
        assert study.get("/downloads/report/report.html").status_code == 404
        study.do("/downloads/csv").wait_for_job(PATIENCE_SECONDS)
        download = study.get("/downloads/csv/answers.zip").content
        assert len(listeners_in(download, "listeners")) > 12
        assert listeners_in(download, "trials")
        assert "L0001" not in listeners_in(download, "trials")

        upload_names_that_differ_only_in_case(lab.do("/studies", name="new").study("new"))


def upload_names_that_differ_only_in_case(study):
    for name, status in (("s1/a.wav", 200), ("s1/a.wav", 200), ("s1/A.wav", 422), ("S1/b.wav", 422)):
        assert study.upload("/edit/uploads", b"x", name=name).status_code == status, name
    assert list(study.get("/edit/uploads").json()) == ["s1/a.wav"]


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        make_and_analyse(Path(scratch))
        export_over_an_open_file(Path(scratch))
        serve_and_erase_from_an_open_file(Path(scratch))
        restore_into_a_lab(Path(scratch))
    print("The walk passed.")
