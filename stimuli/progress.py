"""How long work reports to whoever started it."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done so far and the total."""
STATUS_FILE_VARIABLE = "_SOUNDALIKE_STATUS_FILE"
"""Names the file in which a command that the dashboard started says how far it is."""


def silent(done: int, total: int) -> None:
    """The progress callback for callers who want none."""
