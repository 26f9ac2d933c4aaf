"""What the editor's pages have in common."""

import os

from ...study.folder import StudyFolder
from ...workspace.incoming import Incoming
from ...workspace.workspace import Workspace
from ..dashboard.access import Visit

JOBS = "soundalike.app.cli.editor_jobs"


def workspace_of(visit: Visit) -> Workspace:
    return Workspace(visit.store.folder.root)


def without_server_paths(visit: Visit, message: str) -> str:
    """Where the server keeps a file means nothing to someone who sees only a browser."""
    root = visit.store.folder.root
    for folder in (StudyFolder(root.resolve()), StudyFolder(root)):
        incoming = Incoming(folder)
        message = message.replace(str(incoming.labels), "The labels")
        message = message.replace(f"{incoming.root}{os.sep}", "").replace(f"{folder.root}{os.sep}", "")
    return message
