"""Asking in the terminal whether an edit to a study with answers is a correction or something new."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from .console import warn

if TYPE_CHECKING:
    from ..study.edits.changes import Change
    from ..workspace.publishing import Ask

Edits = Annotated[
    Literal["correction", "new"] | None,
    Option(help="What edited labels, words and audio are, if the study has answers. Default: ask."),
]


def _ask(change: "Change") -> bool:
    warn(f"\nThe study has answers, and has been edited. {change.summary}")
    warn("  c: a correction, which applies to the earlier answers too")
    warn("  n: something new, from which the earlier answers are kept apart")
    while True:
        print("Which is it? Type c or n: ", end="", file=sys.stderr, flush=True)
        if (answer := input().strip().lower()) in ("c", "correction", "n", "new"):
            return answer.startswith("c")


def asker(edits: Edits) -> "Ask | None":
    """None if there is nobody to ask."""
    if edits:
        return lambda change: edits == "correction"
    return _ask if sys.stdin.isatty() and sys.stderr.isatty() else None


def ask_about_edits(path: Path | None, edits: Edits) -> None:
    """For a command that is about to read a study's answers. Any other path has no edits."""
    if path and (path / "study.yaml").is_file() and (ask := asker(edits)):
        from ..study.folder import StudyFolder
        from ..workspace.publishing import settle_edits

        settle_edits(StudyFolder(path), ask)
