"""People, browsers, ids, withdrawals, decisions, rule changes and restarts, in a seeded random order."""

import csv
import io
import re
import time
from collections import Counter
from contextlib import ExitStack
from random import Random
from urllib.parse import parse_qsl, urlsplit

import pytest
from fastapi.testclient import TestClient

from soundalike.app.exchange.export import collect
from soundalike.app.store.tables import listener_code
from support.crowds import Crowd, Person, number_of
from support.dashboard import Served
from support.listening import lab_for
from support.studies import tone_study, write_settings

RECRUITMENT = {
    "open": {},
    "lab": {},
    "invitation": {},
    "prolific": {"codes": {"completed": "DONE", "screened_out": "OUT"}},
    "sona": {"sona_url": "https://school.sona-systems.com/webstudy_credit.aspx"},
}
STUDY = {
    "screening": {"eligibility": ["adult"], "demographics": [], "headphone_tests": []},
    "blocks": [
        {"questions": ["similarity", "comment"], "per_listener": 2, "practice": 0, "attention_checks": 1}
    ],
}
BROWSERS = ("library", "lab", "phone")
PEOPLE, EVENTS, CHECK_EVERY = 10, 150, 30


def table(reply):
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


class World:
    def __init__(self, tmp_path, mode, seed, monkeypatch):
        self.mode, self.random, self.now = mode, Random(f"{mode} {seed}"), time.time()
        monkeypatch.setattr(time, "time", lambda: self.now)
        self.settings = {**STUDY, "recruitment": {"mode": mode, **RECRUITMENT[mode]}}
        self.folder, self.running = tone_study(tmp_path, **self.settings), ExitStack()
        self.crowd = Crowd(None, time.time, self.random)
        self.erased = set()
        self.start()
        names = [f"person{number}" for number in range(PEOPLE)]
        self.people = [Person(name, link) for name, link in zip(names, self.links(names), strict=True)]

    def start(self):
        lab = self.running.enter_context(lab_for(self.folder))
        lab.store.clock = time.time
        self.served = self.crowd.served = Served(lab)
        self.served.client = self.running.enter_context(TestClient(self.served.app))

    def links(self, names):
        if self.mode == "invitation":
            made = table(
                self.served.owner.do("/invitations", labels="\n".join(names)).get("/invitations.csv")
            )
            return [dict(parse_qsl(urlsplit(row["link"]).query)) for row in made]
        parameter = {"prolific": "PROLIFIC_PID", "sona": "survey_code"}.get(self.mode)
        return [{parameter: name} if parameter else {} for name in names]

    def arrives(self):
        person = self.random.choice(self.people)
        if self.mode == "prolific" and self.random.random() < 0.4:
            person.link["SESSION_ID"] = f"{person.name}-{self.random.getrandbits(20)}"
        link = {} if self.random.random() < 0.1 else person.link
        self.crowd.arrive(person, self.random.choice(BROWSERS), link)

    def open_tab(self):
        tabs = [(person, *tab) for person in self.people for tab in person.tabs[-2:]]
        return self.random.choice(tabs) if tabs else None

    def answers(self):
        if tab := self.open_tab():
            for _ in range(self.random.randint(1, 8)):
                self.now += self.random.choice([0, 5, 5, 5])
                if end := self.crowd.answer(*tab):
                    if "headphonesOn" in end:
                        self.crowd.request(tab[1], "POST", f"/api/{tab[2]}/headphones")
                    return

    def withdraws(self):
        if tab := self.open_tab():
            _, browser, key = tab
            other = self.random.choice([name for name in BROWSERS if name != browser])
            assert self.crowd.request(other, "DELETE", f"/api/{key}").status_code == 403
            if self.random.random() < 0.5:
                assert self.crowd.request(browser, "DELETE", f"/api/{key}").is_success
            else:
                self.served.owner.do(f"/listeners/{number_of(key)}/erase", code=listener_code(number_of(key)))
            self.erased.add(number_of(key))

    def is_decided(self):
        if listeners := sorted(self.crowd.owners.keys() - self.erased):
            decision = self.random.choice(["include", "include", "exclude", "undo"])
            path = f"/listeners/{self.random.choice(listeners)}/decision"
            reply = self.served.owner.post(path, decision=decision, reason="seen")
            assert reply.status_code == 303 or "a person counts once" in reply.text

    def restarts(self):
        """`duplicate: flag` is left out: it asks for a person to be retained twice."""
        self.running.close()
        rules = ("ineligible", "no_headphones", "second_try", "attention", "timing")
        exclusions = {rule: self.random.choice(["screen_out", "exclude", "flag"]) for rule in rules}
        exclusions["duplicate"] = self.random.choice(["screen_out", "exclude"])
        write_settings(self.folder, **self.settings, exclusions=exclusions)
        self.start()

    def time_passes(self):
        self.now += 3600

    def go_on(self):
        weights = {self.arrives: 16, self.answers: 24, self.is_decided: 8, self.withdraws: 2}
        weights |= {self.restarts: 1, self.time_passes: 2}
        self.now += 2
        self.random.choices(list(weights), list(weights.values()))[0]()


def check_answers(world, exported):
    """All that was acknowledged is there, in the attempt of the person who typed it, and nothing else."""
    comments = exported.trials.query("question == 'comment'").groupby("listener")["response"].agg(list)
    kept = {number: own for number, own in world.crowd.acknowledged.items() if number not in world.erased}
    assert comments.to_dict() == {listener_code(number): own for number, own in kept.items()}
    for number, own in kept.items():
        assert {comment.split()[0] for comment in own} == {world.crowd.owners[number].name}


def check_people(world, exported):
    owners = {listener_code(number): person.name for number, person in world.crowd.owners.items()}
    listeners = exported.listeners.set_index("listener")
    assert set(listeners.index) == set(owners)
    paid = table(world.served.owner.get("/payments.csv"))
    remaining = owners.keys() - map(listener_code, world.erased)
    if world.mode in ("open", "lab"):
        assert sorted(row["listener"] for row in paid) == sorted(remaining)
        return
    retained = Counter(owners[code] for code in listeners.index[listeners["included"]])
    assert set(retained.values()) <= {1}
    assert Counter(owners[row["listener"]] for row in paid) == {owners[code]: 1 for code in remaining}
    finishers = {owners[code] for code in listeners.index[listeners["finished_at"] != ""]}
    for row in paid:
        name = owners[row["listener"]]
        assert name == (row["participant_id"] or row["invitation"])
        assert bool(listeners.loc[row["listener"], "finished_at"]) == (name in finishers)
        if name in finishers or name in retained:
            assert row["advice"] in ("approve", "review")


def check_counts(world, exported):
    page, listeners = world.served.owner.text(), exported.listeners
    figures = re.search(
        r"Retained (\d+) Underway (\d+) (?:Let back in (\d+) )?Excluded (\d+) Erased (\d+)", page
    )
    retained, underway, let_back_in, excluded, erased = (int(count or 0) for count in figures.groups())
    assert (retained, underway) == (listeners["included"].sum(), listeners["underway"].sum())
    assert erased == (listeners["reasons"] == "withdrawn").sum() == len(world.erased)
    assert retained + underway + let_back_in + excluded + erased == len(listeners)
    in_cells = sum(map(int, re.findall(r"(?:alder|birch) 1 (\d+)", page)))
    rated = exported.trials.query("question == 'similarity' and kind == 'test'")
    assert in_cells == rated["listener"].isin(listeners.query("included")["listener"]).sum()


def live_through(tmp_path, mode, seed, monkeypatch):
    world, verdicts = World(tmp_path, mode, seed, monkeypatch), set()
    try:
        for event in range(1, EVENTS + 1):
            world.go_on()
            if event % CHECK_EVERY == 0:
                exported = collect(world.folder)
                verdicts.update(exported.listeners["included"])
                for check in (check_answers, check_people, check_counts):
                    check(world, exported)
    finally:
        world.running.close()
    assert verdicts == {True, False}, "the checks met both retained and excluded listeners"


@pytest.mark.parametrize("mode", RECRUITMENT)
def test_nobodys_answers_are_lost_mixed_up_or_paid_wrongly(tmp_path, monkeypatch, mode):
    live_through(tmp_path, mode, 1, monkeypatch)


def test_the_same_holds_on_postgres(postgres, tmp_path, monkeypatch):
    live_through(tmp_path, "prolific", 2, monkeypatch)
