import pytest
from sqlalchemy import text

from soundalike.stimuli.errors import UnavailableError
from support.listening import lab_for
from support.studies import NO_SCREENING, tone_study

CLOSE = text("UPDATE study SET state = :state")
STATE = text("SELECT state FROM study")


def test_a_statement_that_fails_in_the_driver_undoes_the_job_and_the_store_goes_on(database, tmp_path):
    def fail(transaction):
        transaction.directly(CLOSE, {"state": "closed"})
        if transaction.connection.dialect.name == "postgresql":
            transaction.directly(text("SELECT pg_terminate_backend(pg_backend_pid())"), {})
        transaction.directly(text("SELECT * FROM nowhere"), {})

    with lab_for(tone_study(tmp_path, screening=NO_SCREENING)) as lab:
        with pytest.raises(UnavailableError):
            lab.store.write(fail)
        assert lab.store.write(lambda transaction: transaction.directly(STATE, {})) == [("open",)]
