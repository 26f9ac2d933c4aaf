"""Getting a study ready for listeners."""

from ..store.setup import needs_upgrade
from ..store.store import Store
from .publishing import Ask, ask_about_earlier, ask_and_publish, draft_of, open_study
from .study import Study, load_checked
from .upgrading import bring_up_to_date


def open_for_listeners(study: Study, ask: Ask | None = None) -> Store:
    """The study's store, open for writing, and with the folder's present design published."""
    if needs_upgrade(study.folder):
        bring_up_to_date(study.folder)
        study = load_checked(study.folder.root)  # An upgrade may add to the study's catalogue.
    store = open_study(study.folder, rehearsal=study.settings.rehearsal)
    try:
        if ask:
            ask_about_earlier(store, ask)
        ask_and_publish(store, draft_of(store, study), ask)
    except BaseException:
        store.close()
        raise
    return store
