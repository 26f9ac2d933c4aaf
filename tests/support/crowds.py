"""People who share browsers and use a study over HTTP, and a record of all that they were told."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.cookiejar import CookieJar

from support.listening import good_values


@dataclass
class Person:
    name: str
    link: dict
    began: dict = field(default_factory=dict)
    """By listener number: the browser and the time at which they began that attempt."""
    tabs: list = field(default_factory=list)
    """The browser and the attempt's key of each page that they have open."""


def number_of(key):
    return int(key.partition("-")[0])


class Crowd:
    """`served` is replaced at each restart. People are honest, but read no more than they must."""

    def __init__(self, served, clock, random):
        self.served, self.clock, self.random = served, clock, random
        self.cookies = {}
        self.owners = {}
        self.acknowledged = {}
        """By listener number, the comments that the server said it had saved."""

    def request(self, browser, method, path, **options):
        client = self.served.client
        client.cookies = self.cookies.setdefault(browser, CookieJar())
        return client.request(method, path, **options)

    def _open(self, browser, query):
        page = self.request(browser, "GET", "/", params=query).text
        return json.loads(re.search(r'id="state">(.*?)</script>', page, re.DOTALL)[1])

    def _own_choice(self, person, browser, page):
        """Anyone who has begun at this browser says yes to a plain "Was it you?"."""
        times = [time for place, time in person.began.values() if place == browser]
        for key, label in re.findall(
            r'data-action="resume" value="([^"]+)".*?>(.*?)</button>', page, re.DOTALL
        ):
            stamps = (datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds") for time in times)
            if (times and "Yes, continue" in label) or any(stamp in label for stamp in stamps):
                return key
        return None

    def _consent(self, person, browser, query, page):
        shown = dict(re.findall(r'data-(version|visit|new)="(\w+)"', page))
        body = {"agreed": True, "language": "en", **shown}
        states = [self.request(browser, "POST", "/api/consent", params=query, json=body).json() for _ in "12"]
        assert states[0] == states[1], "a double click"
        if (key := states[0]["key"]) and number_of(key) not in self.owners:
            self.owners[number_of(key)] = person
            person.began[number_of(key)] = browser, self.clock()
        return key

    def arrive(self, person, browser, query):
        state = self._open(browser, query)
        key = state["key"]
        if not key and 'data-page="who"' in state["page"]:
            key = self._own_choice(person, browser, state["page"])
            if not key:
                state = self._open(browser, {**query, "new": ""})
        if not key and 'data-page="consent"' in state["page"]:
            key = self._consent(person, browser, query, state["page"])
        if key:
            assert self.owners[number_of(key)] is person, "they were given another's attempt"
            person.tabs.append((browser, key))

    def _submission(self, person, place):
        step, slip = place.steps[0][0], self.random.random() < 0.15
        values = good_values(place.design, step, place.position)
        if step.kind == "test":
            values["comment"] = f"{person.name} {self.random.getrandbits(40)}"
        elif slip:
            values = dict.fromkeys(values, "3" if step.kind == "attention" else "2")
        return {"values": values, "listened_ms": 0 if slip else 9000, "elapsed_ms": 9000}

    def answer(self, person, browser, key):
        """One step, if there is one. Returns the page that follows it, if the run has ended."""
        place = self.served.lab.place(number_of(key))
        if not hasattr(place, "steps"):
            return self.request(browser, "GET", f"/api/{key}").json()["page"]
        body = self._submission(person, place)
        state = self.request(browser, "PUT", f"/api/{key}/{place.position}", json=body).json()
        if state["position"] > place.position and "comment" in body["values"]:
            self.acknowledged.setdefault(number_of(key), []).append(body["values"]["comment"])
        return state["page"]
