"""Opening a study that an earlier release stored."""

from datetime import UTC, datetime

from ..store.edits import has_listeners
from ..store.setup import needs_upgrade, require_unserved, upgrade
from ..store.store import Store
from ..study.folder import StudyFolder
from .backup import back_up
from .translating import keep_released_chinese


def bring_up_to_date(folder: StudyFolder) -> None:
    """Back up and upgrade the study's database, if it is an older one."""
    if needs_upgrade(folder):
        require_unserved(folder)
        back_up(folder, folder.backups / f"before-upgrade-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip")
        upgrade(folder)
        with Store(folder) as store, store.read() as transaction:
            if has_listeners(transaction):
                keep_released_chinese(folder, transaction.latest_design())
