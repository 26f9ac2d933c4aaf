"""Recognising a question whose answer follows the side of the page, such as “B compared with A”.

Half of a block's pairs are reversed, so such answers cancel out unless they are turned to face the systems.
A plain scale does not say which way it faces, and only the experimenter's wording can tell.
"""

import re
from collections.abc import Sequence

from .numerals import own_values

_BOTH_SIDES = re.compile(
    r"(?<![a-z])A\s*(?:and|&|和|与|及)\s*(?:recording|sample|clip|voice|录音)?\s*B(?![a-z])"
    r"|first and (?:the )?second",
    re.IGNORECASE,
)
_ONE_SIDE = re.compile(
    r"(?<![A-Za-z])B(?![A-Za-z])"
    r"|(?i:\b(?:first|second|former|latter|left|right|upper|lower|top|bottom) "
    r"(?:one|recording|voice|sound|clip|sample|speaker|utterance|is|was|sounds)\b"
    r"|\bthe (?:first|second|former|latter)\b(?! time| impression))"
    r"|第[一二12]\s*[个段条句]|前者|后者|[前后]一[个段条句]|[左右]边"
)
_OPPOSITES = (
    (r"\bbetter\b", r"\bworse\b"),
    (r"\bmore\b", r"\bless\b"),
    (r"\bfirst\b", r"\bsecond\b"),
    (r"更好|较好|稍好|略好|好得多|好很多|好一些", r"更差|较差|稍差|略差|差得多|差很多|差一些"),
)


def speaks_of_sides(prompt: str, labels: Sequence[str]) -> bool:
    """Whether the wording names one recording of a pair, or the labels run from one side to the other.

    “How similar are A and B?” does neither.
    """
    if any(_ONE_SIDE.search(_BOTH_SIDES.sub("", words)) for words in (prompt, *labels)):
        return True
    scale = "\n".join(labels).casefold().replace("more or less", "")
    has_opposites = any(re.search(one, scale) and re.search(other, scale) for one, other in _OPPOSITES)
    return has_opposites or own_values(labels) is not None
