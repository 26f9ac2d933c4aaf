"""A figure one column wide, filled from the top down. Lengths are in points, from the top left corner.

At this width the same drawing reads on a phone and fits a column of a paper. Each part takes the room that
its labels need, so no layout engine has to draw the figure in advance to find out.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, BboxTransformTo, ScaledTranslation

from .lettering import LINE, fonts_for, height_of, width_of, wrapped
from .series import GREY, PALE, Series
from .ticks import round_numbers, ticks_of, ticks_within, widest

WIDTH = 252.0
"""3.5 inches, or 336 pixels on a screen."""
GAP = 4.0
TICKS = LINE + 2 * GAP
"""The height of the numbers below an axis."""
NUMBERS = 32.0
"""The width of the numbers beside an axis, or twice what the last of them overhangs its end."""
WIDEST_NAME = 0.42 * WIDTH
MOST_ROWS_UNSHADED = 12
DASHED: dict[str, Any] = {"linestyle": (0, (3.7, 1.6)), "linewidth": 0.8}


class Sheet:
    def __init__(self) -> None:
        self.canvas = Canvas()
        self.filled = GAP
        """How far down the sheet is in use."""
        self.missing: set[str] = set()
        """Letters that no installed font has."""
        self._places: dict[Axes, Bbox] = {}
        top_left = ScaledTranslation(0, 1, BboxTransformTo(self.canvas.bbox))
        self._points = Affine2D().scale(1 / 72, -1 / 72) + self.canvas.dpi_scale_trans + top_left

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        """Text at a place on the sheet, or in the coordinates of a `transform`."""
        if text:
            fonts = fonts_for(text)
            self.missing |= fonts.missing
            usual: dict[str, Any] = {"transform": self._points, "va": "center", "family": fonts.families}
            self.canvas.add_artist(Text(x, y, text, **(usual | style)))

    def line(self, text: str, *, left: float = GAP, **style: Any) -> None:
        """The next line of the sheet, such as a panel's title."""
        text = wrapped(text, WIDTH - GAP - left)
        x = {"left": left, "center": (left + WIDTH - GAP) / 2, "right": WIDTH - GAP}[style.get("ha", "left")]
        self.write(x, self.filled, text, va="top", **style)
        if text:
            self.filled += height_of(text) + GAP

    def key(self, series: Sequence[Series]) -> None:
        """Each named series' symbol, or a dashed line if it has none, and its name."""
        named = [one for one in series if one.name]
        x, height = GAP, 0.0
        for one in named:
            name = wrapped(one.name, WIDTH - 2 * GAP - LINE)
            if x + LINE + width_of(name) > WIDTH - GAP:
                self.filled += height
                x, height = GAP, 0.0
            ends, middle = [x, x + GAP, x + 2 * GAP], [self.filled + LINE / 2 - 1] * 3
            shape: dict[str, Any] = (
                {"marker": one.marker, "markevery": [1], "ls": ""} if one.marker else DASHED
            )
            self.canvas.add_artist(Line2D(ends, middle, color=one.colour, transform=self._points, **shape))
            self.write(x + LINE, self.filled, name, va="top")
            x, height = x + LINE + width_of(name) + GAP, max(height, height_of(name))
        if named:
            self.filled += height + GAP

    def axes(self, left: float, width: float, height: float) -> Axes:
        """Empty axes at the top of the free space. The caller moves `filled` on."""
        axes = self.canvas.add_axes((0, 0, 1, 1))
        self._places[axes] = Bbox.from_bounds(left, self.filled, width, height)
        axes.set_axis_off()
        axes.xaxis.set_major_locator(round_numbers())
        axes.yaxis.set_major_locator(round_numbers())
        return axes

    def rows(self, names: Sequence[object], *, left: float, pitch: float, right: float = 0) -> Axes:
        """A panel with a named row at y = 0, 1, 2… from the top, and numbers along its lower edge.

        `left` is the room for the names, `right` for notes after the rows, and `pitch` a row's least height.
        """
        labels = [wrapped(name, left - 2 * GAP) for name in names]
        tallest = max(map(height_of, labels))
        height = len(labels) * max(pitch, tallest + GAP if tallest > LINE else LINE)
        axes = self.axes(left, WIDTH - left - max(right, NUMBERS / 2), height)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.yaxis.set_visible(False)
        if len(labels) > MOST_ROWS_UNSHADED:
            stripes = [(row - 0.5, row + 0.5) for row in range(0, len(labels), 2)]
            corners = [[(0, top), (1, top), (1, bottom), (0, bottom)] for top, bottom in stripes]
            shading = PolyCollection(corners, fc=(GREY, 0.09), zorder=0, transform=axes.get_yaxis_transform())
            axes.add_collection(shading, autolim=False)
        for row, label in enumerate(labels):
            self.write(left - GAP, self.filled + (row + 0.5) * height / len(labels), label, ha="right")
        self.filled += height + TICKS
        return axes

    def side_label(self, text: str, height: float) -> float:
        """An upright label beside the next `height` points of the sheet. Returns the width that it takes."""
        text = wrapped(text, height)
        self.write(GAP / 2, self.filled + height / 2, text, rotation=90, ha="left", multialignment="center")
        return height_of(text)

    def panels(self, titles: Sequence[str], y_label: str) -> list[Axes]:
        """Titled panels with numbers on both axes: one above another, or two abreast if there are many."""
        abreast, height = (2, 80) if len(titles) > 3 else (1, 125)
        starts = range(0, len(titles), abreast)
        margin = self.side_label(y_label, len(starts) * (height + TICKS))
        width = (WIDTH - margin) / abreast
        made = []
        for start in starts:
            row = [wrapped(title, width - 2 * GAP) for title in titles[start : start + abreast]]
            self.filled += max(map(height_of, row))
            for place, title in enumerate(row):
                self.write(margin + place * width + GAP, self.filled, title, va="bottom")
            self.filled += 1.5 * GAP
            for place in range(len(row)):
                axes = self.axes(margin + place * width + NUMBERS, width - NUMBERS - 3 * GAP, height)
                made.append(axes)
            self.filled += height + TICKS
        return made

    def finish(self) -> Canvas:
        """Give the canvas the height that was filled, and each panel its place and its numbers."""
        self.canvas.set_size_inches(WIDTH / 72, self.filled / 72)
        for axes, place in self._places.items():
            self._number(axes, place)
            left, bottom = place.x0 / WIDTH, 1 - place.y1 / self.filled
            axes.set_position((left, bottom, place.width / WIDTH, place.height / self.filled))
        return self.canvas

    def _number(self, axes: Axes, place: Bbox) -> None:
        """Numbers along each visible axis, with grid lines for the upright one if it is numbered."""
        upright = ticks_of(axes.yaxis) if axes.yaxis.get_visible() else []
        place.x0 += max(widest(upright) + GAP - NUMBERS, 0)
        level = ticks_within(axes.xaxis, place.width) if axes.xaxis.get_visible() else []
        left, top, right, bottom = place.extents
        grid, rules = [], [[(left, bottom), (right, bottom)]] if upright or level else []
        for tick in upright:
            y = bottom - tick.along * place.height
            self.write(left - GAP, y, tick.label, ha="right")
            grid.append([(left, y), (right, y)])
        for tick in level:
            x = left + tick.along * place.width
            self.write(x, bottom + GAP, tick.label, ha="center", va="top")
            rules.append([(x, bottom), (x, bottom + GAP / 2)])
            if not upright:
                grid.append([(x, top), (x, bottom)])
        for lines, colour in ((grid, PALE), (rules, GREY)):
            self.canvas.add_artist(
                LineCollection(lines, color=colour, lw=0.6, transform=self._points, zorder=-1)
            )


def room_for(names: Sequence[object]) -> float:
    """The margin on the left of a panel that these names need."""
    longest = max(width_of(wrapped(name, WIDEST_NAME)) for name in names)
    return max(longest + 2 * GAP + 0.1, NUMBERS / 2)


def show_whole_scale(
    set_limits: Callable[[float, float], object], limits: tuple[float, float] | None
) -> None:
    """With room for a point at either end. On a scale without ends, the axis follows the data."""
    if limits and all(map(math.isfinite, limits)):
        low, high = limits
        set_limits(low - (high - low) * 0.04, high + (high - low) * 0.04)
