"""Getting a study ready for listeners."""

from datetime import UTC, datetime
from pathlib import Path

from ..store.setup import create, needs_upgrade, publish
from ..store.store import Store
from .backup import back_up
from .study import Study


def open_for_listeners(study: Study) -> Store:
    """The study's store, up to date, open for writing, and with the folder's present design published."""
    folder = study.folder
    if needs_upgrade(folder):
        back_up(folder, folder.backups / f"before-upgrade-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip")
    create(folder, rehearsal=study.settings.rehearsal)
    store = Store(folder, write=True)
    try:
        publish(
            store,
            study.design,
            dict(zip(study.recordings["sha256"], map(Path, study.recordings["path"]), strict=True)),
        )
    except BaseException:
        store.close()
        raise
    return store
