"""Letters that show which systems do not differ reliably: a compact letter display."""

from string import ascii_letters

import numpy as np


def group_letters(tied: np.ndarray) -> list[str]:
    """The letters of each system, such that two share a letter exactly when they are tied.

    `tied` is a symmetric matrix of systems, best first, which is true where two do not differ reliably.
    A system that is not tied with itself was not tested, and gets no letter.
    """
    groups = sorted(_groups(tied), key=lambda members: list(np.flatnonzero(members)))
    return [
        "".join(_letter(place) for place, members in enumerate(groups) if members[system])
        for system in range(len(tied))
    ]


def _groups(tied: np.ndarray) -> list[np.ndarray]:
    """Sets of systems that all tie with each other, until every tie is in one of them."""
    groups = []
    unshown = tied.copy()
    for first in range(len(tied)):
        while unshown[first].any():
            last = np.flatnonzero(unshown[first])[-1]
            members = _grown(tied, first, int(last))
            unshown[np.ix_(members, members)] = False
            groups.append(members)
    return groups


def _grown(tied: np.ndarray, first: int, last: int) -> np.ndarray:
    """Two tied systems, and as many more as tie with all the members. Those between the two join first."""
    members = np.zeros(len(tied), dtype=bool)
    may_join = tied[first] & tied[last]
    for system in (first, last, *range(first, len(tied)), *range(first)):
        if may_join[system]:
            members[system] = True
            may_join &= tied[system]
    return members


def _letter(place: int) -> str:
    """a to z and A to Z, and then a2, b2 and so on."""
    lap, letter = divmod(place, len(ascii_letters))
    return ascii_letters[letter] + (str(lap + 1) if lap else "")
