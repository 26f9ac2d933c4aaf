"""Getting a study ready for listeners."""

from pathlib import Path

from ..store.setup import create, publish
from ..store.store import Store
from .study import Study
from .upgrading import bring_up_to_date


def open_for_listeners(study: Study) -> Store:
    """The study's store, up to date, open for writing, and with the folder's present design published."""
    folder = study.folder
    bring_up_to_date(folder)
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
