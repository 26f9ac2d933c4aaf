import pytest
from sqlalchemy import MetaData, insert, select

from soundalike.app.exchange.export import collect
from soundalike.app.store.engines import postgres_url
from soundalike.app.store.listening.runs import plays_of, slots_of
from soundalike.app.store.schema import migrate
from soundalike.app.store.setup import connected
from soundalike.app.store.tables import steps
from support.listening import lab_for
from support.studies import NO_SCREENING, tone_study

BLOCKS = [
    {"questions": ["intelligibility", "similarity"], "anchors": 1, "attention_checks": 1},
    {"present": "recordings", "questions": ["naturalness"], "per_listener": 2},
    {"present": "system_pairs", "questions": ["preference"]},
]


def in_two_columns(step):
    recordings = [slot.recording for slot in slots_of(step["slots"])]
    return {
        **step,
        **dict(zip(("recording_a", "recording_b"), recordings, strict=False)),
        **dict(zip(("plays_a", "plays_b"), plays_of(step["plays"]), strict=False)),
    }


def rebuild_at(folder, revision):
    """The same rows in the tables of an early revision."""
    with connected(postgres_url(folder) or folder.database, write=True) as connection:
        new, old = MetaData(), MetaData()
        new.reflect(connection)
        rows = {
            name: connection.execute(select(table)).mappings().all() for name, table in new.tables.items()
        }
        rows["step"] = [in_two_columns(step) for step in rows["step"]]
        new.drop_all(connection)
        migrate(connection, revision)
        old.reflect(connection)
        for table in old.sorted_tables:
            if table.name != "alembic_version" and rows[table.name]:
                kept = [{name: row.get(name) for name in table.c.keys()} for row in rows[table.name]]  # noqa: SIM118
                connection.execute(insert(table), kept)


def stored_slots(folder):
    """An anchor's sounds are alike in role, and the early tables did not say which was which."""
    with connected(postgres_url(folder) or folder.database, write=False) as connection:
        query = select(steps.c.slots).where(steps.c.kind != "anchor").order_by(*steps.primary_key)
        return [slots_of(stored) for stored in connection.execute(query).scalars()]


def sounds_ahead(lab, listener):
    return [(step.kind, step.recordings, number) for step, number in lab.place(listener).steps]


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_an_older_database_is_backed_up_and_upgraded_whole_and_a_run_goes_on(database, tmp_path, revision):
    folder = tone_study(tmp_path, blocks=BLOCKS, screening=NO_SCREENING)
    with lab_for(folder) as lab:
        lab.finished(behave=lambda step: {"plays": [3, 1][: len(step.slots)]})
        underway = lab.finished(until="test")
        ahead = sounds_ahead(lab, underway)
    before, slots = collect(folder).trials, stored_slots(folder)
    rebuild_at(folder, revision)
    with lab_for(folder) as lab:
        assert len(list(folder.backups.glob("before-upgrade-*.zip"))) == 1
        assert collect(folder).trials.equals(before)
        assert stored_slots(folder) == slots
        assert sounds_ahead(lab, underway) == ahead
        assert lab.take(underway).ending == "completed"
    anchors = before.query("listener == 'L0001' and kind == 'anchor' and question == 'similarity'")
    assert sorted(len(set(shown.split(";"))) for shown in anchors["recordings_shown"]) == [1, 2]
