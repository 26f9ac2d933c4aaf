"""Durable answers a second, beside oTree: 20 listeners who never pause, each answer with its next trial.

Each server is one process on SQLite. Every listener answers 100 trials of three ratings, and the count is
checked against each database afterwards. Joining and screening are outside the timing for all.
The servers take turns in every round: oTree, then `serve`, `lab` and any other checkout in a rotating order.

    python benchmarks/serving/against_otree.py PATH/TO/otree [--beside OTHER/CHECKOUT] [--rounds 3]
"""

import argparse
import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict, deque
from contextlib import AsyncExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import aiohttp
import psutil
from harness import Listener, Server, browser, free_port, percentiles, study

from soundalike.app.study.folder import StudyFolder
from soundalike.app.workspace.lab_folder import LabFolder
from support.server import LabServer

LISTENERS, TRIALS = 20, 100


class Race(NamedTuple):
    answers_a_second: float
    cpu_ms: float
    """The server's, for one answer."""
    waits: list[float]


def cpu_seconds(pid):
    server = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children(recursive=True)))


async def race(listeners, pid):
    async def run(listener):
        return [await listener.answer() for _ in range(TRIALS)]

    cpu_before, started = cpu_seconds(pid), time.perf_counter()
    waits = [wait for each in await asyncio.gather(*map(run, listeners)) for wait in each]
    seconds = time.perf_counter() - started
    return Race(len(waits) / seconds, 1000 * (cpu_seconds(pid) - cpu_before) / len(waits), waits)


def count(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchone()[0]


async def soundalike(server, folder, path=""):
    with server:
        async with AsyncExitStack() as stack:
            listeners = [
                Listener(await stack.enter_async_context(browser(server.url + path)))
                for _ in range(LISTENERS)
            ]
            for listener in listeners:
                await listener.reach_the_trials()
                await listener.answer()  # The practice trial.
            result = await race(listeners, server.process.pid)
    saved = count(folder.database, "SELECT count(*) FROM step WHERE kind = 'test' AND answered_at")
    assert saved == LISTENERS * TRIALS, saved
    return result


async def serve(scratch):
    folder = study(scratch, TRIALS)
    return await soundalike(Server(folder), folder)


async def lab(scratch):
    return await soundalike(LabServer(LabFolder(scratch)), study(scratch, TRIALS), "s/study/")


def other_checkout(checkout, place):
    """Like `serve`, with the code of another commit. That code makes its study too, once, in `place`."""
    (place / "soundalike").symlink_to(checkout.resolve())
    environment = {**os.environ, "PYTHONPATH": f"{place}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"}
    make = f"import sys, harness; harness.study(sys.argv[1], {TRIALS})"
    subprocess.run(
        [sys.executable, "-c", make, place], cwd=checkout / "benchmarks/serving", env=environment, check=True
    )

    async def serve_there(scratch):
        folder = StudyFolder(shutil.copytree(place / "study", scratch / "study"))
        return await soundalike(Server(folder, env=environment), folder)

    return serve_there


class OTreeListener:
    def __init__(self, session, page):
        self.session, self.page = session, page

    async def answer(self):
        started = time.perf_counter()
        async with self.session.post(self.page, data={"first": 1, "second": 2, "similarity": 3}) as reply:
            await reply.read()
            self.page = reply.url.path
        return time.perf_counter() - started


async def otree(program, scratch):
    project = shutil.copytree(Path(__file__).parent / "otree_study", Path(scratch, "otree"))
    (project / "_static").mkdir()
    address = f"127.0.0.1:{free_port()}"
    path = f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"
    process = subprocess.Popen(
        [program, "prodserver1of2", address],
        cwd=project,
        env={**os.environ, "OTREE_PRODUCTION": "1", "PATH": path},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        async with browser(f"http://{address}") as session:
            wanted = {"session_config_name": "rating", "num_participants": LISTENERS}
            for _ in range(120):
                try:
                    link = (await (await session.post("/api/sessions", json=wanted)).json())[
                        "session_wide_url"
                    ]
                    break
                except aiohttp.ClientConnectorError:
                    await asyncio.sleep(0.5)
            listeners = []
            for _ in range(LISTENERS):
                session.cookie_jar.clear()  # Or the link leads to the same participant again.
                async with session.get(link.removeprefix(f"http://{address}")) as page:
                    listeners.append(OTreeListener(session, page.url.path))
            result = await race(listeners, process.pid)
    finally:
        os.killpg(process.pid, 15)
        process.wait()
    saved = count(project / "db.sqlite3", "SELECT count(similarity) FROM rating_player")
    assert saved == LISTENERS * TRIALS, saved
    return result


def compare(program, ours, rounds):
    """`ours` names each way of serving. A ratio is taken within a round."""
    order, ratios = deque(ours.items()), defaultdict(list)
    for _ in range(rounds):
        rates = {}
        for name, run in [("oTree", partial(otree, program)), *order]:
            with tempfile.TemporaryDirectory() as scratch:
                rates[name], cpu_ms, waits = asyncio.run(run(Path(scratch)))
            print(f"{name:6}{rates[name]:6.0f} answers/s, {cpu_ms:5.2f} CPU ms each, {percentiles(waits)}")
        for name in ours:
            ratios[f"{name} / oTree"].append(rates[name] / rates["oTree"])
        if "other" in ours:
            ratios["serve / other"].append(rates["serve"] / rates["other"])
        order.rotate()
    for label, each in ratios.items():
        print(f"{label}: median {median(each):.2f}, from {min(each):.2f} to {max(each):.2f}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("otree", type=Path, help="oTree's command, in an environment of its own")
    parser.add_argument("--beside", type=Path, help="another checkout of Soundalike, printed as `other`")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ours = {"serve": serve, "lab": lab}
    with tempfile.TemporaryDirectory() as place:
        if options.beside:
            ours["other"] = other_checkout(options.beside, Path(place))
        compare(options.otree.absolute(), ours, options.rounds)


if __name__ == "__main__":
    main()
