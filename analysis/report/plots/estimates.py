"""Figures of estimates with their intervals, and of points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...results import Figure
from .lettering import LINE, width_of, wrapped
from .series import GREY, MARKERS, Series, by_series, levels, offsets, split
from .sheet import DASHED, GAP, NUMBERS, WIDTH, Sheet, room_for, show_whole_scale


def forest(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """panel?, row, estimate, lower, upper, a series?. Each panel has its own rows, scale and zero."""
    data = figure.data.assign(baseline=figure.data.get("baseline", figure.baseline or 0))
    _in_rows(sheet, figure, data, series, figure.x_label)


def ranking(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """panel?, row, estimate, lower, upper, group?, floor?, ceiling?, a series?. Means, with no line at zero.

    The group's letters stand at the end of each row. A panel's scale runs from its floor to its ceiling.
    """
    _in_rows(sheet, figure, figure.data, series, figure.x_label)


def intervals(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """panel?, x, estimate, lower, upper, baseline?, baseline_label?, a series?.

    Lines join the points when x is a number. A baseline is a dashed line, in a series' own colour if the
    series of a panel have different ones.
    """
    if not pd.api.types.is_numeric_dtype(figure.data["x"]):
        _in_rows(sheet, figure, figure.data.assign(row=figure.data["x"]), series, figure.y_label)
        return
    labels = levels(figure.data["baseline_label"]) if "baseline_label" in figure.data else []
    sheet.key([*series, *(Series(label, GREY, marker="") for label in labels)])
    panels = split(figure.data, "panel")
    nudge = np.ptp(figure.data["x"]) / 20
    shifts = dict(zip(series, offsets(len(series)), strict=True))
    for axes, rows in zip(sheet.panels(list(panels), figure.y_label), panels.values(), strict=True):
        baselines = _baselines(figure, rows)
        for one, part in by_series(rows.sort_values("x"), series):
            x = part["x"].to_numpy(float) + shifts[one] * nudge
            axes.vlines(x, part["lower"], part["upper"], color=one.colour)
            axes.plot(x, part["estimate"].to_numpy(), marker=one.marker, color=one.colour, markersize=3.5)
            for baseline in _baselines(figure, part):
                axes.axhline(baseline, color=one.colour if len(baselines) > 1 else GREY, **DASHED)
        show_whole_scale(axes.set_ylim, figure.limits)
    sheet.line(figure.x_label, left=NUMBERS / 2, ha="center")


def scatter(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """panel?, x, y, system?, a series?. Shapes tell the systems apart, if there are few enough."""
    systems = levels(figure.data["system"]) if "system" in figure.data else []
    shapes = dict(zip(systems, MARKERS, strict=False)) if len(systems) <= len(MARKERS) else {}
    if len(series) > 1:
        sheet.key([Series(one.name, one.colour, "o") for one in series])
    if len(shapes) > 1:
        sheet.key([Series(name, GREY, shape) for name, shape in shapes.items()])
    panels = split(figure.data, "panel")
    for axes, rows in zip(sheet.panels(list(panels), figure.y_label), panels.values(), strict=True):
        dots: dict[str, Any] = {"ms": 5, "alpha": 0.85} if len(rows) < 100 else {"ms": 3, "alpha": 0.6}
        dots |= {"mew": 0, "rasterized": len(rows) > 2000}
        for one, part in by_series(rows, series):
            for system, points in (split(part, "system") if shapes else {"": part}).items():
                x, y = points["x"].to_numpy(), points["y"].to_numpy()
                axes.plot(x, y, shapes.get(system, "o"), color=one.colour, **dots)
    sheet.line(figure.x_label, left=NUMBERS / 2, ha="center")


def _in_rows(sheet: Sheet, figure: Figure, data: pd.DataFrame, series: Sequence[Series], label: str) -> None:
    """Panels one above another, each with a named row for every estimate or group of estimates."""
    sheet.key(series)
    left = room_for(levels(data["row"]))
    if "group" in data:
        data = data.assign(group=[wrapped(letters, WIDTH / 5) for letters in data["group"].fillna("")])
    right = max(map(width_of, data.get("group", [""]))) + 2 * GAP
    for title, rows in split(data, "panel").items():
        names = levels(rows["row"])
        drawn = list(by_series(rows, series))
        share_rows = rows["row"].duplicated().any()
        pitch = max(LINE + 1, 5.5 * len(drawn) + GAP) if share_rows else LINE + 1
        lines_of_letters = max(letters.count("\n") + 1 for letters in rows.get("group", [""]))
        sheet.line(title)
        axes = sheet.rows(names, left=left, right=right, pitch=max(pitch, LINE * lines_of_letters))
        for (one, part), shift in zip(drawn, offsets(len(drawn)), strict=True):
            y = np.array([names.index(name) for name in part["row"]]) + (shift if share_rows else 0)
            axes.hlines(y, part["lower"], part["upper"], color=one.colour)
            axes.plot(part["estimate"].to_numpy(), y, one.marker, color=one.colour, markersize=4.5)
        for name, letters in zip(rows["row"], rows.get("group", []), strict=False):
            sheet.write(1.02, names.index(name), letters, transform=axes.get_yaxis_transform())
        frame_rows(axes, figure, rows)
    sheet.line(label, left=left - NUMBERS / 2, ha="center")


def frame_rows(axes: Axes, figure: Figure, rows: pd.DataFrame) -> None:
    for baseline in _baselines(figure, rows):
        axes.axvline(baseline, color=GREY, **DASHED)
    own_limits = (rows["floor"].min(), rows["ceiling"].max()) if "floor" in rows else None
    show_whole_scale(axes.set_xlim, figure.limits or own_limits)


def _baselines(figure: Figure, rows: pd.DataFrame) -> list[float]:
    if "baseline" in rows:
        return levels(rows["baseline"])
    return [] if figure.baseline is None else [figure.baseline]
