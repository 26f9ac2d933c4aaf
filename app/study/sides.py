"""Recognising a question whose answer follows the side of the page, such as “B compared with A”.

Half of a block's pairs are reversed, so such answers cancel out unless they are turned to face the systems.
A plain scale does not say which way it faces, and only the experimenter's wording can tell.
"""

import re
from collections.abc import Sequence

from .numerals import own_values

_BOTH_SIDES = re.compile(
    r"(?<![a-z])A\s*(?:and|&|和|与|與|及|と|y)\s*"
    r"(?:recording|sample|clip|voice|录音|錄音|音声|la|la grabación)?\s*B(?![a-z])"
    r"|first and (?:the )?second|[一1]\s*(?:つ|番)目と[二2]\s*(?:つ|番)目|la primera y la segunda",
    re.IGNORECASE,
)
_ONE_SIDE = re.compile(
    r"(?<![A-Za-z])B(?![A-Za-z])"
    r"|(?i:\b(?:first|second|former|latter|left|right|upper|lower|top|bottom) "
    r"(?:one|recording|voice|sound|clip|sample|speaker|utterance|is|was|sounds)\b"
    r"|\bthe (?:first|second|former|latter)\b(?! time| impression))"
    r"|第[一二12]\s*[个個段条句]|前者|[后後]者|[前后後]一[个個段条句]|[左右][边邊]|[一二12]\s*(?:つ|番)目"
    r"|(?i:\b(?:la|el) (?:primer[ao]?|segund[ao]) (?:grabación|voz|audio|muestra)\b)"
)
_OPPOSITES = (
    (r"\bbetter\b", r"\bworse\b"),
    (r"\bmore\b", r"\bless\b"),
    (r"\bfirst\b", r"\bsecond\b"),
    (r"\bmejor\b", r"\bpeor\b"),
    (r"更好|[较較]好|稍好|略好|好得多|好很多|好一些", r"更差|[较較]差|稍差|略差|差得多|差很多|差一些"),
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
