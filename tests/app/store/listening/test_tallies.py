from collections import Counter
from random import Random

import pytest
from sqlalchemy import select

from soundalike.app.exchange.export import collect
from soundalike.app.store.listening import verdicts
from soundalike.app.store.listening.erasure import erase
from soundalike.app.store.tables import rating_counts, tallies
from support.listening import good_values, lab_for, on
from support.studies import NO_SCREENING, PAPER_BLOCK, tone_study


@pytest.fixture(autouse=True)
def seeded_allocation(monkeypatch):
    random = Random(1)
    monkeypatch.setattr(verdicts, "Random", lambda: random)


def retained_trials(folder):
    dataset = collect(folder)
    kept = dataset.listeners.query("included")["listener"]
    return dataset.trials[dataset.trials["listener"].isin(kept) & (dataset.trials["kind"] == "test")]


def held(lab):
    with lab.store.read() as transaction:
        return sum(transaction.execute(select(tallies.c.held)).scalars())


@pytest.mark.parametrize("minutes_apart", [3, 15])
def test_with_half_the_listeners_lost_ratings_per_pair_stay_within_two(tmp_path, minutes_apart):
    folder = tone_study(
        tmp_path,
        design={"speakers": 10, "items": 5, "seconds": 0.05},
        blocks=[{"questions": ["similarity"], "per_listener": 10, "practice": 0}],
        screening=NO_SCREENING,
        recruitment={"target": 67},
    )
    random, listening = Random(2), []
    with lab_for(folder) as lab:
        while (listener := lab.join()) != "full":
            lab.take(listener, until="test")
            if random.random() < 0.5:
                listening.append((lab.now + 60 * random.uniform(4, 12), listener))
            lab.now += 60 * random.expovariate(1 / minutes_apart)
            for due in [due for due in listening if due[0] <= lab.now]:
                lab.take(due[1])
                listening.remove(due)
        for _, listener in listening:
            lab.take(listener)
    trials = retained_trials(folder)
    per_pair = trials["stimulus"].value_counts()
    assert len(per_pair) == 100
    assert per_pair.max() - per_pair.min() <= 2
    first_heard = trials.groupby("stimulus")["heard_first"].agg(lambda sides: (sides == "clone").sum())
    assert (2 * first_heard - per_pair).abs().mean() < 1.2, "by chance alone it would be 2"


def test_a_quiet_listener_gives_their_pairs_back_and_may_still_finish(database, tmp_path):
    folder = tone_study(tmp_path, blocks=[{**PAPER_BLOCK, "per_listener": 2}], screening=NO_SCREENING)
    with lab_for(folder) as lab:
        quiet = lab.finished(until="test")
        lab.take(lab.join(preview=True), until="test")
        assert held(lab) == 2
        lab.now += 31 * 60
        lab.finished(until="test")
        assert held(lab) == 2
        lab.take(quiet)
        assert (held(lab), lab.row(quiet).included) == (4, True)


def test_cached_counts_equal_those_recomputed_from_the_answers(database, tmp_path):
    folder = tone_study(tmp_path, design={"items": 2}, screening=NO_SCREENING)
    random = Random(4)
    with lab_for(folder) as lab:
        people = [lab.join() for _ in range(12)]
        for _ in range(150):
            listener, action = random.choice(people), random.random()
            if action < 0.75 and hasattr(place := lab.place(listener), "steps"):
                values = good_values(place.design, place.steps[0][0], random.randint(0, 1))
                lab.send(listener, place.position, values=values)
            elif action < 0.82:
                lab.take(listener, behave=on("test", listened_ms=random.choice([0, 9000])))
            elif action < 0.98:
                decision = random.choice([True, False, None])
                lab.store.write(lambda t: verdicts.decide(t, listener, decision, "account", ""))  # noqa: B023
            else:
                erase(lab.store, listener, "account")
            lab.now += 200
        for listener in people:
            lab.take(listener)
        with lab.store.read() as transaction:
            ratings = {tuple(row[:4]): row.answers for row in transaction.execute(select(rating_counts))}
            pairs = {row.stimulus: tuple(row[2:]) for row in transaction.execute(select(tallies))}
    trials = retained_trials(folder)
    assert len(trials) > 50
    assert +Counter(ratings) == Counter(
        trials[["stimulus", "question", "recording", "rating"]].itertuples(index=False)
    )
    firsts = trials.query("question == 'similarity'").groupby("stimulus")["heard_first"]
    assert pairs == {id: (len(f), len(f), 2 * (f == "original").sum() - len(f)) for id, f in firsts}


def test_a_trial_that_was_passed_over_is_not_counted_as_rated(tmp_path):
    choices = iter([{"skipped": True, "faults": ["error"]}])
    with lab_for(tone_study(tmp_path, design={"items": 2}, screening=NO_SCREENING)) as lab:
        listener = lab.finished(behave=lambda step: step.kind == "test" and next(choices, None))
        assert (lab.row(listener).included, held(lab)) == (True, 7)
        erase(lab.store, listener, "account")
        assert held(lab) == 0
