"""The stored study of 0.1.0 was simulated in moments, so the server's clock would fail every listener."""

import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from sqlalchemy import select

from soundalike.app.store.listening.erasure import erase
from soundalike.app.store.listening.verdicts import review
from soundalike.app.store.tables import listeners
from soundalike.app.study.folder import StudyFolder
from support.listening import lab_for

STORED = Path(__file__).parents[3] / "released" / "0.1.0" / "folder.zip"


def test_an_attempt_from_before_the_upgrade_keeps_its_verdict_and_its_erased_id_stays_spent(tmp_path):
    with ZipFile(STORED) as zipped:
        zipped.extractall(tmp_path)
    with closing(sqlite3.connect(StudyFolder(tmp_path).database)) as database, database:
        # As that version left a duplicate and a hurried listener who were included by hand.
        by_hand = "decision = 1, included = 1, reasons = ''"
        assert database.execute(
            f"UPDATE listener SET {by_hand} WHERE reasons IN ('duplicate', 'timing')"
        ).rowcount
    verdicts = select(
        *listeners.c["id", "recruiter_id", "included", "reasons", "flags", "screened_out", "decision"]
    )
    with lab_for(StudyFolder(tmp_path)) as lab:
        before = lab.store.write(lambda transaction: transaction.execute(verdicts.order_by("id")).all())
        lab.store.write(lambda transaction: [review(transaction, row.id) for row in before])
        assert (
            lab.store.write(lambda transaction: transaction.execute(verdicts.order_by("id")).all()) == before
        )
        retained = next(row for row in before if row.included)
        erase(lab.store, retained.id, "account")
        assert lab.join(ids=(retained.recruiter_id, "another")) == "taken"
