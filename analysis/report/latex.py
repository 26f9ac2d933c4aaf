"""A table as LaTeX."""

from collections.abc import Iterable

from ..results import REHEARSAL, Table
from .tables import BASES, columns_of, family_note

MOST_ROWS = 1000
"""A longer table fits no paper, and is written as CSV only."""
ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        **{sign: f"${sign}$" for sign in "<>|"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        # After a row's closing \\, a bracket or a star would be read as its argument.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "−": "$-$",
        "–": "--",
        "×": r"$\times$",
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "∞": r"$\infty$",
        "²": "$^2$",
        "′": "$'$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
        "ρ": r"$\rho$",
        "χ": r"$\chi$",
    }
)


def latex(table: Table, *, rehearsal: bool) -> str:
    """A `table` environment that shrinks to the line if it must. It needs booktabs and graphicx."""
    columns = columns_of(table.rows)
    caption = [table.caption, f"{BASES[table.basis]}.", family_note(table)]
    if rehearsal:
        caption.append(f"{REHEARSAL.capitalize()}.")
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{' '.join(filter(None, caption)).translate(ESCAPES)}}}",
            rf"\label{{tab:{table.name}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('r' if column.numeric else 'l' for column in columns)}}}",
            r"\toprule",
            _line(column.heading for column in columns),
            r"\midrule",
            *map(_line, zip(*(column.cells for column in columns), strict=True)),
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cell.translate(ESCAPES) for cell in cells) + r" \\"
