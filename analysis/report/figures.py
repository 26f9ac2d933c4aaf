"""Draw a figure as SVG and PDF, in one style and with fonts for whatever script its labels use."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib

from ..results import REHEARSAL, Figure
from .plots import counts, distributions, estimates
from .plots.lettering import BASE_FONT, SIZE
from .plots.series import INK, Series, series_of
from .plots.sheet import Sheet

KINDS: dict[str, Callable[[Sheet, Figure, Sequence[Series]], None]] = {
    "bars": counts.bars,
    "boxes": distributions.boxes,
    "confusion": counts.confusion,
    "forest": estimates.forest,
    "intervals": estimates.intervals,
    "listener_means": distributions.listener_means,
    "pairwise": counts.pairwise,
    "ranking": estimates.ranking,
    "scatter": estimates.scatter,
    "shares": counts.shares,
}
STYLE: dict[Any, Any] = {
    "font.size": SIZE,
    "font.sans-serif": [BASE_FONT, "Arial"],
    "axes.titley": 1.0,  # saves measuring the axes to place a title that is empty
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-99, 99),  # each tick shows its own value, with no shared power of ten
    "lines.linewidth": 1.1,
    "lines.markersize": 5,
    "text.color": INK,
    "text.parse_math": False,  # a label with dollar signs is not a formula
    "svg.fonttype": "none",  # text stays editable, and a browser supplies the scripts that this machine lacks
    "svg.hashsalt": "soundalike",
    "pdf.fonttype": 3,  # outlines: quick to embed, and right for CJK fonts, which are not TrueType
    "savefig.dpi": 300,
}


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    pdf: bytes
    missing: str
    """Characters that no installed font has."""


def draw(figure: Figure, speaker_sets: Sequence[str], *, rehearsal: bool) -> Drawing:
    with matplotlib.rc_context(), warnings.catch_warnings():
        # A user's own matplotlibrc would otherwise move what the sheet has placed.
        matplotlib.rcParams.update(matplotlib.rcParamsDefault)
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        sheet = Sheet()
        KINDS[figure.kind](sheet, figure, series_of(figure.data, speaker_sets))
        if rehearsal:
            sheet.line(REHEARSAL.capitalize(), ha="right", color="#9a3412")
        canvas = sheet.finish()
        svg, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Drawing(svg.getvalue(), pdf.getvalue(), "".join(sorted(sheet.missing)))
