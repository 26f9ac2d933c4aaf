import io
import os
import subprocess
import time
import zipfile
from dataclasses import replace

import pandas as pd
import psutil
import pytest

from soundalike.app.cli.main import cli
from soundalike.app.exchange import export
from soundalike.app.store.listening.erasure import erase
from soundalike.app.web.dashboard import jobs
from soundalike.app.web.dashboard.downloads import download_job
from support.dashboard import text_of

WITH_A_WORKER = """
import subprocess, sys, time
from soundalike.app.cli.console import progress
worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
with progress("Fitting models") as report:
    report(1, worker.pid)
    time.sleep(60)
"""


@pytest.fixture
def processes(monkeypatch):
    """Those that jobs start, which are real."""
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Watched)
    return started


def first_of(processes):
    deadline = time.monotonic() + 30
    while not (processes and os.getpriority(os.PRIO_PROCESS, processes[0].pid) == 19):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return processes[0]


def test_the_tables_are_made_one_job_at_a_time(serve, postgres, processes):
    served = serve()
    served.lab.finished()
    served.folder.stimuli.write_bytes(served.folder.stimuli.read_bytes().replace(b"standard", b"north"))
    owner = served.owner.do("/downloads/csv").do("/downloads/csv")
    first_of(processes)
    assert "Wait until it is ready" in text_of(owner.post("/downloads/excel"))
    assert len(processes) == 1
    owner.wait_for_job()

    trials = owner.get("/downloads/csv/trials.csv").content
    assert len(pd.read_csv(io.BytesIO(trials))) == 4 * 3
    archive = zipfile.ZipFile(io.BytesIO(owner.get("/downloads/csv/answers.zip").content))
    assert archive.read("answers/trials.csv") == trials
    assert b"similarity" in archive.read("answers/codebook.csv")
    assert owner.client.get("/dashboard/downloads/csv/..%2F..%2Fsecret").status_code == 404
    assert "is not published, so no answer has it" in owner.text("/downloads")


def test_the_workbook_holds_the_answers_and_says_when_the_study_has_moved_on(serve):
    served = serve()
    served.lab.now = time.time() - 60
    served.lab.finished()
    served.owner.make("excel")
    sheets = pd.read_excel(io.BytesIO(served.owner.get("/downloads/excel/answers.xlsx").content), None)
    assert len(sheets["trials"]) == 4 * 3
    assert "changed since" not in served.owner.text("/downloads")
    served.lab.now = time.time()
    served.lab.finished()
    assert "changed since" in served.owner.text("/downloads")
    served.owner.do("/listeners/1/erase", code="L0001")
    assert served.owner.get("/downloads/excel/answers.xlsx").status_code == 404


def test_the_report_is_made_in_the_background_and_shown_in_a_sandbox(serve):
    served = serve(blocks=[{"questions": ["similarity"]}])
    served.lab.finished()
    served.owner.make("report")
    assert "Read the report" not in served.owner.text("/downloads")
    assert "Read the report" in served.owner.text("/downloads", reveal=1)
    report = served.owner.get("/downloads/report/report.html")
    assert "simulated rehearsal data" in report.text.lower()
    assert "sandbox" in report.headers["content-security-policy"]


def test_a_failed_job_says_why(serve):
    served = serve()
    served.folder.settings.unlink()
    served.owner.make("csv")
    assert "it has no study.yaml" in served.owner.text("/downloads")


@pytest.mark.parametrize("path", ["/listeners/1/erase", "/downloads/stop"])
def test_an_erasure_or_the_experimenter_stops_a_job_with_all_its_workers(serve, tmp_path, monkeypatch, path):
    (tmp_path / "busy.py").write_text(WITH_A_WORKER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    served = serve()
    served.lab.finished()
    runner = jobs.Runner(served.folder, jobs.Job("report", [["busy"]], holds="trials"))
    runner.start()
    deadline = time.monotonic() + 30
    while not (progress := jobs.status(served.folder, "report").progress) or not progress.done:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    worker = psutil.Process(progress.total)
    assert f"Fitting models: 1 of {worker.pid:,}" in served.owner.text("/downloads", reveal=1)
    served.owner.do(path, code="L0001")
    runner.join(30)
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
    assert not list(served.folder.reports.glob("*/"))
    assert ("was erased meanwhile" in served.owner.text("/downloads", reveal=1)) == ("erase" in path)


def test_a_withdrawal_deletes_only_the_files_that_hold_the_listener(serve):
    served = serve()
    rated, idle = served.lab.finished(), served.lab.join()
    for job in (download_job(served.folder, name) for name in ("csv", "report")):
        runner = jobs.Runner(
            served.folder, replace(job, commands=[["zipfile", "--create", "a.zip", "began"]])
        )
        runner.start()
        runner.join()

    def ready_after_erasing(listener):
        erase(served.store, listener, "listener")
        return [name for name in ("csv", "report") if jobs.status(served.folder, name).files]

    assert ready_after_erasing(served.lab.finished()) == ["csv", "report"]
    assert ready_after_erasing(idle) == ["report"]
    assert ready_after_erasing(rated) == []


@pytest.mark.parametrize("job", ["csv", "excel", "report"])
def test_a_command_that_read_the_answers_before_an_erasure_cannot_write_them_after(serve, monkeypatch, job):
    """Even if nothing stops it, as when the server that watched it has been killed."""
    served, collect = serve(), export.collect
    served.lab.finished()
    (served.folder.reports / "making").mkdir(parents=True)
    monkeypatch.chdir(served.folder.reports / "making")

    def collect_then_erase(*arguments, **options):
        dataset = collect(*arguments, **options)
        erase(served.store, 1, "listener")
        return dataset

    monkeypatch.setattr(export, "collect", collect_then_erase)
    with pytest.raises(FileNotFoundError):
        cli(download_job(served.folder, job).commands[0][1:], standalone_mode=False)
    assert served.lab.row(1).erased
    assert not any(served.folder.reports.iterdir())


def test_stopping_the_server_stops_its_job(serve, processes):
    served = serve()
    with served.owner.client:
        served.owner.do("/downloads/report")
        process = first_of(processes)
    assert process.returncode < 0
    assert not list(served.folder.reports.iterdir())
