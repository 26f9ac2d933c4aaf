"""Listeners who speak the server's protocol as cheaply as possible, so that the server is measured."""

import asyncio
import json
import re
import sys
import time
from functools import cache
from pathlib import Path
from random import Random

import aiohttp
import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "tests"))

from support.server import Server, free_port
from support.studies import PAPER_BLOCK, tone_study

__all__ = ["Listener", "Server", "browser", "free_port", "percentiles", "sign_in", "study"]


def study(parent, trials=34, **settings):
    """600 pairs of 3 s recordings, with the paper's screening and its three ratings to a trial."""
    return tone_study(
        Path(parent),
        design={"speakers": 40, "systems": ("alder", "birch", "cedar"), "items": 5, "seconds": 3},
        blocks=[{**PAPER_BLOCK, "per_listener": trials, "break_every": 0}],
        exclusions={"headphone_test": "flag", "timing": "flag"},  # These listeners guess, and never wait.
        **settings,
    )


def browser(url):
    return aiohttp.ClientSession(url, cookie_jar=aiohttp.CookieJar(unsafe=True), raise_for_status=True)


def percentiles(seconds):
    p50, p99, worst = np.percentile(seconds, [50, 99, 100]) * 1000
    return f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.0f} ms (n = {len(seconds)})"


@cache
def _field_names(html):
    return sorted(set(re.findall(r'<input[^>]*type="radio"[^>]*name="([^"]+)"', html)))


class Listener:
    def __init__(self, session, seed=0):
        self.session, self.random = session, Random(seed)
        self.state = None

    async def join(self):
        async with self.session.get("?new") as page:
            await page.read()
        consent = {"agreed": True, "language": "en", "version": 1, "new": True}
        async with self.session.post("api/consent", json=consent) as reply:
            self.state = await reply.json()

    @property
    def step(self):
        return self.state["steps"][0] if self.state["steps"] else None

    @property
    def at_a_trial(self):
        return "similarity" in _field_names(self.step["html"])

    def values(self):
        names = _field_names(self.step["html"])
        if self.at_a_trial:
            return {name: str(self.random.randint(1, 5)) for name in names}
        return {name: "2" if name == "disorder" else "1" for name in names}

    async def answer(self, values=None):
        """Returns the seconds from sending the answer to holding the next trial."""
        body = {"values": values or self.values(), "plays": [1, 1], "listened_ms": 6000, "elapsed_ms": 9000}
        started = time.perf_counter()
        async with self.session.put(f"api/{self.state['key']}/{self.step['position']}", json=body) as reply:
            self.state = json.loads(await reply.read())
        return time.perf_counter() - started

    async def reach_the_trials(self):
        await self.join()
        while not self.at_a_trial:
            await self.answer()

    async def fetch(self, urls):
        async def one(url):
            async with self.session.get(url) as reply:
                await reply.read()

        await asyncio.gather(*map(one, urls))


async def sign_in(session, server):
    """Opens a dashboard session by the link that `serve` printed. Returns its CSRF token."""

    def hidden(html):
        return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', html))

    form = hidden(await (await session.get(server.sign_in_link.removeprefix(server.url))).text())
    return hidden(await (await session.post("/dashboard/sign-in/link", data=form)).text())["csrf"]
