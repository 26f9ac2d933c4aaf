"""Figures of how single values spread."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from ...results import Figure
from .estimates import frame_rows
from .lettering import LINE, height_of, width_of, wrapped
from .series import GREY, INK, Series, by_series, levels, offsets, split
from .sheet import DASHED, GAP, NUMBERS, WIDTH, Sheet, room_for, show_whole_scale

MOST_VECTOR_POINTS = 2000
"""More points than this become one picture inside the file, which keeps it small."""
PANEL_HEIGHT = 95.0
PANEL_WIDTH = WIDTH - LINE - NUMBERS - GAP


def listener_means(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """listener, value, speaker_set?, system?. With few systems, a second panel joins each listener's sets."""
    data = figure.data.assign(row=figure.data.get("system", ""))
    systems = levels(data["row"])
    names_fit = all(width_of(word) < PANEL_WIDTH / len(systems) for name in systems for word in name.split())
    if len(series) == 1 or len(systems) * len(series) > 12 or not names_fit:
        _in_rows(sheet, figure, data, series, figure.y_label)
        return
    sheet.key(series)
    left = sheet.side_label(figure.y_label, 2 * PANEL_HEIGHT) + NUMBERS
    top, bottom = (_panel(sheet, figure, left, len(systems)) for _ in range(2))
    bottom.sharey(top)
    shifts = dict(zip(series, offsets(len(series)), strict=True))
    for one, rows in by_series(data, series):
        _boxes(top, rows, systems, one, shift=shifts[one], width=0.65 / len(series), upright=True)
    for place, rows in enumerate(split(data, "row").values()):
        _joined(bottom, rows, {one: place + shift for one, shift in shifts.items()})
    room = (WIDTH - left - GAP) / len(systems)
    names = [wrapped(name, room) for name in systems]
    for place, name in enumerate(names):
        sheet.write(left + (place + 0.5) * room, sheet.filled - GAP, name, ha="center", va="top")
    sheet.filled += max(map(height_of, names))


def boxes(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """row, value, a series?. A box from quartile to quartile with the median, over every value's point."""
    _in_rows(sheet, figure, figure.data, series, figure.x_label)


def _in_rows(sheet: Sheet, figure: Figure, data: pd.DataFrame, series: Sequence[Series], label: str) -> None:
    sheet.key(series)
    names = levels(data["row"])
    drawn = list(by_series(data, series))
    share_rows = sum(rows["row"].nunique() for _, rows in drawn) > len(names)
    abreast = len(drawn) if share_rows else 1
    left = room_for(names)
    axes = sheet.rows(names, left=left, pitch=abreast * (18 if len(names) < 20 else 11))
    for (one, rows), shift in zip(drawn, offsets(len(drawn)), strict=True):
        _boxes(axes, rows, names, one, shift=shift if share_rows else 0, width=0.68 / abreast, upright=False)
    frame_rows(axes, figure, data)
    sheet.line(label, left=left - NUMBERS / 2, ha="center")


def _panel(sheet: Sheet, figure: Figure, left: float, systems: int) -> Axes:
    axes = sheet.axes(left, WIDTH - left - GAP, PANEL_HEIGHT)
    sheet.filled += PANEL_HEIGHT + 2 * GAP
    axes.set_xlim(-0.5, systems - 0.5)
    axes.xaxis.set_visible(False)
    if figure.baseline is not None:
        axes.axhline(figure.baseline, color=GREY, **DASHED)
    show_whole_scale(axes.set_ylim, figure.limits)
    return axes


def _boxes(
    axes: Axes,
    rows: pd.DataFrame,
    names: Sequence[str],
    one: Series,
    *,
    shift: float,
    width: float,
    upright: bool,
) -> None:
    """One series' boxes and points, at the places of their rows among `names`."""

    def point(place: Any, value: Any) -> tuple[Any, Any]:
        return (place, value) if upright else (value, place)

    rows = rows.dropna(subset="value")
    places, values = pd.Index(names).get_indexer(pd.Index(rows["row"])), rows["value"].to_numpy(float)
    outlines, medians = [], []
    for place in np.unique(places):
        low, median, high = np.quantile(values[places == place], [0.25, 0.5, 0.75])
        start, end = place + shift - width / 2, place + shift + width / 2
        outlines.append([point(start, low), point(end, low), point(end, high), point(start, high)])
        medians.append([point(start, median), point(end, median)])
    jitter = np.random.default_rng(0).uniform(-0.4, 0.4, len(values)) * width
    dots: dict[str, Any] = {"markersize": 2.5, "mew": 0, "rasterized": len(values) > MOST_VECTOR_POINTS}
    opacity = _opacity(len(values) / max(len(outlines), 1))
    axes.plot(*point(places + shift + jitter, values), one.marker, color=one.colour, alpha=opacity, **dots)
    axes.add_collection(PolyCollection(outlines, fc=(one.colour, 0.12), ec=one.colour, lw=0.9, zorder=3))
    axes.add_collection(LineCollection(medians, colors=INK, linewidths=1.6, zorder=4))


def _joined(axes: Axes, rows: pd.DataFrame, places: dict[Series, float]) -> None:
    """A grey line through each listener's values, and a dark one through their means."""
    wide = rows.pivot(index="listener", columns="speaker_set", values="value")
    wide = wide.reindex(columns=[one.name for one in places])
    x = list(places.values())
    paths = [list(zip(x, values, strict=True)) for values in wide.to_numpy().tolist()]
    lines = LineCollection(paths, colors=GREY, linewidths=0.6, alpha=_opacity(len(wide)) / 1.5)
    lines.set_rasterized(wide.size > MOST_VECTOR_POINTS)
    axes.add_collection(lines)
    means = wide.mean().to_numpy()
    axes.plot(x, means, color=INK, linewidth=1.6)
    for (one, place), mean in zip(places.items(), means, strict=True):
        axes.plot(place, mean, one.marker, color=one.colour, markersize=6.5, mec="white")


def _opacity(points: float) -> float:
    return float(np.clip(4 / np.sqrt(max(points, 1)), 0.08, 0.7))
