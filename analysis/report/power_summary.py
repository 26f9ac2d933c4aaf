"""What a power simulation found, in words and as a figure."""

import pandas as pd

from ..results import Figure
from .wording import counted


def grid(table: pd.DataFrame, *, per_set: bool = True) -> str:
    """Power and its Monte Carlo interval, with listeners down the side and speakers across."""
    cells = [f"{row.power:.0%} ({row.lower:.0%} to {row.upper:.0%})" for row in table.itertuples()]
    listeners = table["recruited"].astype(str) + " (" + table["retained"].astype(str) + ")"
    wide = table.assign(cell=cells, listeners=listeners).pivot(
        index="listeners", columns="speakers", values="cell"
    )
    wide = wide.loc[listeners.unique()]
    wide.loc["unlimited"] = table.groupby("speakers")["ceiling"].first().map("about {:.0%}".format)
    wide.columns = pd.Index(
        [_speakers(count, per_set) for count in table["speakers"].unique()], name="Recruited (retained)"
    )
    return wide.rename_axis(index=None).to_string(col_space=22)


def advice(table: pd.DataFrame, target: float, *, per_set: bool = True) -> list[str]:
    """For each number of speakers: how many listeners reach the target, or that no number can."""
    sentences = []
    for _, rows in table.groupby("speakers"):
        ceiling, enough = rows["ceiling"].iloc[0], rows[rows["power"] >= target]
        if ceiling < target:
            verdict = (
                f"more listeners cannot help: however many take part, power levels off near {ceiling:.0%}, "
                f"short of {target:.0%}. Add {'speakers' if per_set else 'speakers or sentences'}"
            )
        elif enough.empty:
            verdict = (
                f"{rows['recruited'].max()} recruited listeners do not reach {target:.0%}. "
                f"More would help, up to about {ceiling:.0%}"
            )
        else:
            row = enough.iloc[0]
            verdict = (
                f"{row['recruited']:.0f} recruited listeners ({row['retained']:.0f} retained) give "
                f"{row['power']:.0%} power (95% CI {row['lower']:.0%} to {row['upper']:.0%})"
            )
            if row["lower"] < target:
                verdict += f", which may still be short of {target:.0%}"
        sentences.append(f"With {_speakers(int(rows['speakers'].iloc[0]), per_set)}, {verdict}.")
    return sentences


def power_figure(table: pd.DataFrame, target: float, *, per_set: bool = True) -> Figure:
    percent = (table[["power", "lower", "upper"]] * 100).rename(columns={"power": "estimate"})
    points = percent.assign(
        x=table["recruited"], series=[_speakers(count, per_set) for count in table["speakers"]]
    )
    caption = "Simulated power, with 95% Monte Carlo intervals."
    y_label, x_label = "Simulated power (%)", "Listeners recruited"
    return Figure("power", caption, "intervals", points, y_label, x_label, (0, 100), target * 100)


def _speakers(count: int, per_set: bool) -> str:
    return f"{count} speakers per set" if per_set else counted(count, "speaker")
