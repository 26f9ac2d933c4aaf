from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from soundalike.app.store.listening.progress import Ended, step_at
from soundalike.app.store.tables import answers, studies
from soundalike.stimuli.errors import InputError
from support.listening import lab_for
from support.studies import NO_SCREENING, tone_study

RATINGS = {"intelligibility.0": "1", "intelligibility.1": "2", "similarity": "3"}


@pytest.fixture
def lab(database, tmp_path):
    with lab_for(tone_study(tmp_path, screening=NO_SCREENING)) as lab:
        yield lab


@pytest.fixture
def at_a_trial(lab):
    listener = lab.join()
    return listener, lab.take(listener, until="test").position


def ratings(lab, position):
    query = select(answers.c.rating).where(answers.c.position == position)
    with lab.store.read() as transaction:
        return list(transaction.execute(query.order_by(answers.c.question, answers.c.slot)).scalars())


def test_a_repeated_or_simultaneous_request_changes_nothing(lab, at_a_trial):
    listener, position = at_a_trial
    with ThreadPoolExecutor(8) as tabs:
        places = list(tabs.map(lambda _: lab.send(listener, position, values=RATINGS), range(8)))
    places.append(lab.send(listener, position, values=dict.fromkeys(RATINGS, "5")))
    assert {place.position for place in places} == {position + 1}
    assert ratings(lab, position) == [1, 2, 3]


@pytest.mark.parametrize(
    ("ahead", "submission", "message"),
    [
        (1, {"values": RATINGS}, "must be answered before"),
        (0, {"values": {"similarity": "3"}}, "is not answered"),
        (0, {"values": RATINGS | {"similarity": "6"}}, "from 1 to 5"),
        (0, {"values": RATINGS | {"extra": "1"}}, "not a question"),
        (0, {"skipped": True}, "whose sound failed"),
    ],
)
def test_a_refused_answer_stores_nothing(lab, at_a_trial, ahead, submission, message):
    listener, position = at_a_trial
    with pytest.raises(InputError, match=message):
        lab.send(listener, position + ahead, **submission)
    assert lab.place(listener).position == position
    assert ratings(lab, position) == ratings(lab, position + 1) == []


def test_a_refused_answer_does_not_undo_those_committed_with_it(lab):
    listeners = [lab.join() for _ in range(12)]
    (position,) = {lab.take(listener, until="test").position for listener in listeners}
    with ThreadPoolExecutor(12) as pool:
        sent = [pool.submit(lab.send, id, position, values=RATINGS if id % 3 else {}) for id in listeners]
    assert [future.exception() is None for future in sent] == [bool(id % 3) for id in listeners]
    assert len(ratings(lab, position)) == 3 * 8


def test_only_the_present_and_the_next_step_can_be_looked_up(lab, at_a_trial):
    listener, position = at_a_trial
    with lab.store.read() as transaction:
        assert [bool(step_at(transaction, listener, position + n)) for n in range(3)] == [True, True, False]


def test_a_paused_study_takes_no_newcomers_and_a_closed_one_still_saves_issued_trials(lab, at_a_trial):
    listener, position = at_a_trial
    lab.store.write(lambda transaction: transaction.execute(update(studies).values(state="paused")))
    assert lab.join() == "paused"
    assert lab.send(listener, position, values=RATINGS).steps
    lab.store.write(lambda transaction: transaction.execute(update(studies).values(state="closed")))
    for issued in (position + 1, position + 2):
        place = lab.send(listener, issued, values=RATINGS)
        assert isinstance(place, Ended)
        assert (place.ending, place.receipt.code, ratings(lab, issued)) == ("closed", None, [1, 2, 3])
