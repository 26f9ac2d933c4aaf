"""How wide a label is, where it breaks, and which fonts have its letters. Lengths are in points."""

import textwrap
from dataclasses import dataclass
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

BASE_FONT = "DejaVu Sans"
SIZE = 8.5
LINE = 1.25 * SIZE
SLACK = 1.08
"""An SVG's viewer sets the text again, with its own fonts and rounding, so each label gets room to grow."""
MOST_LINES = 4


@dataclass(frozen=True)
class Fonts:
    families: list[str]
    missing: frozenset[str]
    """Letters that no installed font has."""


def width_of(text: str) -> float:
    """The room that the longest line needs."""
    return SLACK * max(sum(map(_advance, line)) for line in text.split("\n"))


def height_of(text: str) -> float:
    return LINE * len(text.splitlines())


def wrapped(text: object, room: float) -> str:
    """The text, with line breaks that keep it within `room`."""
    return "\n".join(_wrapped_line(line, room) for line in str(text).split("\n"))


def _wrapped_line(line: str, room: float) -> str:
    broken = line
    letters = min(len(line), int(room / SIZE * 2))
    while width_of(broken) > room and letters > 1:
        broken = textwrap.fill(line, letters, max_lines=MOST_LINES, placeholder="…")
        letters -= 1
    return broken


@cache
def _advance(letter: str) -> float:
    """Letters that the base font lacks are taken to be as wide as a Chinese character."""
    font = _font(BASE_FONT)
    if not font.get_char_index(ord(letter)):
        return SIZE
    font.set_size(SIZE, dpi=72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16  # FreeType counts in 65,536ths


def fonts_for(text: str) -> Fonts:
    """Installed font families that together cover the text."""
    found = {letter: _family_with(letter) for letter in text if letter.isprintable()}
    families = dict.fromkeys([BASE_FONT, *filter(None, found.values()), "sans-serif"])
    return Fonts(list(families), frozenset(letter for letter, family in found.items() if not family))


@cache
def _family_with(letter: str) -> str | None:
    installed = {font.name for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name}
    # Han characters take regional shapes, so a Simplified Chinese sans-serif goes before the others.
    preferred = sorted(installed, key=lambda name: (not name.endswith(" SC"), "Sans CJK" not in name, name))
    families = (BASE_FONT, *preferred)
    return next((family for family in families if _font(family).get_char_index(ord(letter))), None)


def _font(family: str) -> FT2Font:
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
