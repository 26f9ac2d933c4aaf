"""A study from `init` to its report, on Windows. Run it with a Python in which Soundalike is installed."""

import csv
import subprocess
import sys
import time
import winreg
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

import soundalike.stimuli

DEMO = Path(soundalike.stimuli.__file__).parent / "demo"
SOUNDALIKE = f'"{sys.executable}" -m soundalike.app.cli.main'


def typed(line, folder, *, ok=True):
    """As a user types it into cmd.exe. Returns what was written to standard error."""
    print("soundalike", line.encode("ascii", "replace").decode(), flush=True)
    # A file, since a pipe would stay open in the desktop process that Wine starts along the way.
    done = subprocess.run(f"{SOUNDALIKE} {line} 2> errors.txt", shell=True, cwd=folder, timeout=300)
    errors = (folder / "errors.txt").read_text("utf-8")
    assert (done.returncode == 0) == ok, errors
    assert "Traceback" not in errors, errors
    return errors


def listeners_in(table):
    with table.open(encoding="utf-8-sig") as file:
        return {row["listener"] for row in csv.DictReader(file)}


@contextmanager
def scripts_registered_as_text():
    """As some editors' installers leave the registry. Only under Wine: a real one is not ours to change."""
    with suppress(FileNotFoundError):
        winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"Software\Wine").Close()
        with winreg.CreateKey(winreg.HKEY_CLASSES_ROOT, ".js") as key:
            winreg.SetValueEx(key, "Content Type", 0, winreg.REG_SZ, "text/plain")
        # Wine also shows Linux's own list of types, which Python would prefer.
        Path(sys.prefix, "Lib/site-packages/sitecustomize.py").write_text(
            "import mimetypes; mimetypes.knownfiles.clear()"
        )
    yield


@contextmanager
def served(study):
    command = [sys.executable, "-m", "soundalike.app.cli.main", "serve", study, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            lines = (line.split() for line in server.stdout)
            links = dict(next(words[:2] for words in lines if "http" in "".join(words)) for _ in range(2))
            with httpx.Client(base_url=links["Listeners:"], timeout=60, trust_env=False) as client:
                for _ in range(600):
                    with suppress(httpx.TransportError):
                        client.get("health").raise_for_status()
                        break
                    time.sleep(0.1)
                yield client, links["Dashboard:"]
        finally:
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                process.kill()


def walk(folder):
    sys.path.append(str(Path(__file__).parents[1]))
    from support.dashboard import Dashboard, text_of

    pattern = '--pattern "{speaker}_{system}_{item}.ogg"'
    typed(f'init "听力 study" --stimuli "{DEMO / "audio"}" {pattern} --rehearsal --language zh', folder)
    study = (folder / "听力 study").rename(folder / "étude")
    typed("check étude > check.txt", folder)
    typed("simulate étude --listeners 12", folder)
    typed("analyze étude --out results > findings.txt", folder)
    assert "−" in (folder / "findings.txt").read_text("utf-8")
    assert (folder / "results" / "report.html").stat().st_size > 10_000

    typed("export étude --out answers", folder)
    before = {file.name: file.read_bytes() for file in (folder / "answers").iterdir()}
    typed("simulate étude --listeners 4", folder)
    with (folder / "answers" / "listeners.csv").open():  # As Excel holds it.
        assert "open in another program" in typed("export étude --out answers", folder, ok=False)
    assert {file.name: file.read_bytes() for file in (folder / "answers").iterdir()} == before

    with scripts_registered_as_text(), served(study) as (client, sign_in_link):
        assert "javascript" in client.get("static/listener/main.js").headers["content-type"]
        dashboard = Dashboard(client).use_link(sign_in_link)
        dashboard.make("csv")
        (download,) = (study / "data" / "reports").rglob("*.zip")
        with download.open():
            reply = dashboard.post("/listeners/1/erase", code="L0001")
            said = text_of(client.get(reply.headers["location"]) if reply.is_redirect else reply)
        assert not download.exists() or download.name in said, said

    typed("backup étude --out backup.zip", folder)
    typed("restore backup.zip restored", folder)
    typed("export restored --out answers", folder)
    assert "L0001" not in listeners_in(folder / "answers" / "trials.csv")
    assert len(listeners_in(folder / "answers" / "listeners.csv")) > 12


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        walk(Path(scratch))
    print("The walk passed.")
