"""A study's records as they are reported."""

from typing import NamedTuple

from ..store.records import Records, read_records
from ..store.store import Store
from ..study.folder import StudyFolder
from ..study.versions import Catalogue
from ..workspace.upgrading import bring_up_to_date


class Reported(NamedTuple):
    records: Records
    catalogue: Catalogue
    rehearsal: bool


def read_reported(folder: StudyFolder) -> Reported:
    bring_up_to_date(folder)
    with Store(folder) as store:
        records = read_records(store)
    return Reported(records, Catalogue(records.designs), store.rehearsal)
