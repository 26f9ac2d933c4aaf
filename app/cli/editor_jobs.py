"""The editor's long work, which the dashboard runs in a process of its own. These are not commands."""

import sys
from pathlib import Path

from ...stimuli.errors import InputError, Key
from ..workspace.incoming import Incoming
from ..workspace.recordings import read_stimuli
from ..workspace.workspace import Workspace
from .console import progress


def add_uploads(study: Path) -> None:
    workspace = Workspace(study)
    incoming = Incoming(workspace.folder)
    with progress("Standardising audio") as report:
        added = workspace.add_recordings(read_stimuli(incoming.labels), report)
    incoming.discard()
    Path("notes.txt").write_text("\n".join(added.notes), "utf-8")


def copy_for_rehearsal(study: Path) -> None:
    """Simulated listeners need no invitation, and should not be stopped by the target."""
    copy = Workspace(Path("rehearsal"))
    copy.copy_from(study, rehearsal=True)
    open_to_all: dict[Key, object] = {("recruitment", "mode"): "open", ("recruitment", "target"): None}
    copy.save_settings(open_to_all, revision=copy.read_settings().revision)


if __name__ == "__main__":
    job = {"add": add_uploads, "copy": copy_for_rehearsal}[sys.argv[1]]
    try:
        job(Path(sys.argv[2]))
    except InputError as error:
        sys.stderr.buffer.write(str(error).encode())
        sys.exit(1)
