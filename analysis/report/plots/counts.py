"""Figures of counts and shares."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, to_hex
from matplotlib.ticker import FixedFormatter, FixedLocator, MultipleLocator, PercentFormatter

from ...results import Figure
from .lettering import LINE, height_of, width_of, wrapped
from .series import INK, PALE, Series, levels
from .sheet import GAP, NUMBERS, TICKS, WIDEST_NAME, WIDTH, Sheet, room_for

LOWER, HIGHER = "#b35806", "#542788"
"""The ends of ColorBrewer's PuOr scale. No speaker set has these colours."""
MOST_NAMED_IN_A_MATRIX = 60


def bars(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """row, value, and text to print after the bar. The first and last bars stand out."""
    names, values, texts = (figure.data[column].tolist() for column in ("row", "value", "text"))
    axes = sheet.rows(names, left=room_for(names), right=max(map(width_of, texts)) + 2 * GAP, pitch=16)
    colours = [INK if row in (0, len(names) - 1) else "#b9c2c9" for row in range(len(names))]
    axes.barh(range(len(names)), values, height=0.7, color=colours)
    longest = max(values) or 1
    axes.set_xlim(0, longest)
    for row, (value, text) in enumerate(zip(values, texts, strict=True)):
        sheet.write(value + longest / 40, row, text, transform=axes.transData)
    axes.xaxis.set_visible(False)
    sheet.filled -= TICKS - GAP


def shares(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """row, part, share, predicted?. Stacked bars; predicted shares are a thinner bar below each."""
    names, parts = levels(figure.data["row"]), levels(figure.data["part"])
    colours = [to_hex(colour) for colour in colormaps["PuOr"](np.linspace(0.12, 0.88, len(parts)))]
    if len(parts) % 2:
        colours[len(parts) // 2] = "#d3d7db"
    sheet.key([Series(str(part), colour, "s") for part, colour in zip(parts, colours, strict=True)])
    left = room_for(names)
    compared = "predicted" in figure.data
    if compared:
        sheet.line("Thick bars are observed, thin bars predicted")
    axes = sheet.rows(names, left=left, pitch=20 if compared else 14)
    bands = {"share": (-0.4, 0.12), "predicted": (0.16, 0.38)} if compared else {"share": (-0.36, 0.36)}
    for column, band in bands.items():
        wide = figure.data.pivot(index="row", columns="part", values=column)
        _stacked(axes, wide.reindex(index=names, columns=parts).fillna(0), colours, band)
    axes.set_xlim(0, 1)
    axes.xaxis.set(major_locator=MultipleLocator(0.5), major_formatter=PercentFormatter(1))
    sheet.line(figure.x_label, left=left - NUMBERS / 2, ha="center")


def _stacked(axes: Axes, wide: pd.DataFrame, colours: list[str], band: tuple[float, float]) -> None:
    """A bar for each row of shares, from `band[0]` to `band[1]` about the row's middle."""
    pieces = []
    for row, ends in enumerate(wide.cumsum(axis=1).to_numpy().tolist()):
        top, bottom = row + band[0], row + band[1]
        for start, end in zip([0, *ends], ends, strict=False):
            pieces.append([(start, top), (end, top), (end, bottom), (start, bottom)])
    axes.add_collection(PolyCollection(pieces, facecolors=colours, edgecolors="white", linewidths=0.4))


def confusion(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """Counts, with what was presented as the index and what was answered as the columns."""
    fractions = figure.data.div(figure.data.sum(axis=1), axis=0).to_numpy()
    left = room_for(list(figure.data.index))
    cell = (WIDTH - left - NUMBERS / 2) / len(figure.data.columns)
    sheet.line(f"{figure.y_label} (% of each row)" if figure.y_label else "% of each row")
    axes = _matrix(sheet, list(figure.data.index), left, pitch=20)
    axes.pcolormesh(*_edges(fractions), fractions, cmap="Blues", vmin=0, vmax=1, ec="white", lw=1)
    for (row, column), share in np.ndenumerate(fractions):
        if cell > width_of("00") and share >= 0:
            colour = "white" if share > 0.55 else INK
            sheet.write(
                column, row, f"{100 * share:.0f}", ha="center", color=colour, transform=axes.transData
            )
    _name_columns(sheet, [str(name) for name in figure.data.columns], left)
    sheet.line(figure.x_label, left=left, ha="center")


def pairwise(sheet: Sheet, figure: Figure, series: Sequence[Series]) -> None:
    """A square of systems: 1 where the row is reliably higher than the column, -1 lower, 0 neither.

    Names go beside the rows while there is room, and the columns are then known by their numbers.
    """
    verdicts = figure.data.to_numpy(float)
    names = [str(name) for name in figure.data.index]
    keys = {"row is higher": HIGHER, "row is lower": LOWER, "no reliable difference": PALE}
    sheet.key([Series(name, colour, "s") for name, colour in keys.items()])
    if len(names) * LINE < WIDTH - room_for(names):
        axes = _matrix(sheet, names, room_for(names), pitch=min(20, WIDTH / 2 / len(names)))
        _name_columns(sheet, names, room_for(names))
    else:
        axes = _numbered_matrix(sheet, names)
    colours = ListedColormap([LOWER, PALE, HIGHER])
    if len(names) <= MOST_NAMED_IN_A_MATRIX:
        axes.pcolormesh(*_edges(verdicts), verdicts, cmap=colours, vmin=-1, vmax=1, ec="white", lw=0.4)
    else:
        axes.imshow(verdicts, cmap=colours, vmin=-1, vmax=1, interpolation="none", aspect="auto")
    axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(len(names) - 0.5, -0.5))


def _numbered_matrix(sheet: Sheet, names: Sequence[str]) -> Axes:
    ticks = [1, *range(10, len(names) + 1, 10 if len(names) <= MOST_NAMED_IN_A_MATRIX else 20)]
    places, labels = [tick - 1 for tick in ticks], [str(tick) for tick in ticks]
    if len(names) <= MOST_NAMED_IN_A_MATRIX:
        numbered = [f"{name} ({place})" for place, name in enumerate(names, start=1)]
        axes = sheet.rows(numbered, left=room_for(numbered), pitch=LINE)
    else:
        axes = sheet.axes(NUMBERS, WIDTH - 1.5 * NUMBERS, WIDTH - 1.5 * NUMBERS)
        axes.yaxis.set(major_locator=FixedLocator(places), major_formatter=FixedFormatter(labels))
        sheet.filled += WIDTH - 1.5 * NUMBERS + TICKS
    axes.xaxis.set(major_locator=FixedLocator(places), major_formatter=FixedFormatter(labels))
    sheet.line("Systems by their place in the ranking", ha="center")
    return axes


def _matrix(sheet: Sheet, names: Sequence[object], left: float, pitch: float) -> Axes:
    axes = sheet.rows(names, left=left, pitch=pitch)
    axes.xaxis.set_visible(False)
    sheet.filled -= TICKS - GAP
    return axes


def _edges(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = cells.shape
    return np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5


def _name_columns(sheet: Sheet, names: Sequence[str], left: float) -> None:
    """Names below a matrix, turned upright if they are wider than its cells."""
    cell = (WIDTH - left - NUMBERS / 2) / len(names)
    level = all(width_of(word) < cell for name in names for word in name.split())
    labels = [wrapped(name, cell if level else WIDEST_NAME) for name in names]
    for column, label in enumerate(labels):
        x = left + (column + 0.5) * cell
        if level:
            sheet.write(x, sheet.filled, label, ha="center", va="top")
        else:
            sheet.write(x, sheet.filled, label, ha="right", rotation=90, rotation_mode="anchor")
    sheet.filled += max(map(height_of if level else width_of, labels)) + GAP
