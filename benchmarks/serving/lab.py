"""A lab's memory with idle studies, and one study's answers while another takes an upload or makes a report.

Every study has 600 pairs. 50 listeners answer about once a second each, five times a human pace.

    python benchmarks/serving/lab.py [STUDIES [MEGABYTES]]
"""

import asyncio
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from zipfile import ZipFile

import httpx
import psutil
from harness import Listener, browser, percentiles, study

from soundalike.app.rehearsal.crowd import simulate
from soundalike.app.workspace.backup import back_up
from soundalike.app.workspace.lab_folder import LabFolder
from support.dashboard import PASSWORD, Dashboard
from support.server import LabServer

LISTENERS, QUIET_SECONDS = 50, 10


def fill(lab, scratch, count):
    """Copies of one served study with 138 listeners. Their audio is shared, to spare the disk."""
    model = study(scratch)
    simulate(model.root, 138)

    def link_audio(source, target):
        return os.link(source, target) if source.endswith(".wav") else shutil.copy2(source, target)

    for number in range(count):
        shutil.copytree(model.root, lab.study(f"study-{number}").root, copy_function=link_audio)
    return model


def large_backup(model, archive, megabytes):
    back_up(model, archive)
    with ZipFile(archive, "a") as zipped:
        while archive.stat().st_size < megabytes * 10**6:
            zipped.writestr(f"unused/{len(zipped.namelist())}.wav", os.urandom(10**6))


async def answers_during(work, url):
    waits = []

    async def listen(seed):
        while not working.done():
            async with browser(url) as session:
                listener = Listener(session, seed)
                await listener.join()
                while listener.step and not working.done():
                    await asyncio.sleep(listener.random.uniform(0.5, 1.5))
                    waits.append(await listener.answer())

    began = time.monotonic()
    working = asyncio.ensure_future(asyncio.to_thread(work))
    await asyncio.gather(working, *map(listen, range(LISTENERS)))
    return f"{percentiles(waits)}, in {time.monotonic() - began:.0f} s"


def measure(server, count, archive):
    admin = Dashboard(httpx.Client(base_url=server.url, timeout=3600))
    admin.do("/sign-in/first", token=server.sign_in_link.partition("token=")[2], name="a", password=PASSWORD)
    for number in range(count):
        admin.do("/studies/take-on", study=f"study-{number}").study(f"study-{number}").text()
        admin.client.get(f"s/study-{number}/").raise_for_status()
    began = time.monotonic()
    admin.text()
    print(f"The list of studies: {1000 * (time.monotonic() - began):.0f} ms")
    print(f"{count} idle studies: {psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB")

    def upload():
        with archive.open("rb") as file:
            admin.upload("/studies/restore", file, name="uploaded").raise_for_status()

    def report():
        admin.study("study-1").do("/downloads/report").wait_for_job(3600)
        assert "Read the report" in admin.study("study-1").text("/downloads", reveal=1)

    for during, work in {
        "nothing else": lambda: time.sleep(QUIET_SECONDS),
        f"an upload and restore of {archive.stat().st_size / 1e6:.0f} MB": upload,
        "a report": report,
    }.items():
        print(f"Answers during {during}: {asyncio.run(answers_during(work, f'{server.url}s/study-0/'))}")


def main(count=50, megabytes=1000):
    with tempfile.TemporaryDirectory() as scratch:
        lab, archive = LabFolder(Path(scratch, "lab")), Path(scratch, "backup.zip")
        large_backup(fill(lab, scratch, count), archive, megabytes)
        with LabServer(lab) as server:
            measure(server, count, archive)
        assert server.log == "", server.log


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
