"""What a power simulation assumed and found, in words and as a figure."""

import pandas as pd

from ..results import Figure
from ..scenario import Scenario
from .wording import counted, number

EFFECTS = {
    ("source", "speaker_set"): "the difference in gain between two speaker sets",
    ("speaker_set",): "the difference between two speaker sets",
    ("source",): "the gain from original to clone",
    ("system",): "the difference between the first two systems",
}


def assumptions(scenario: Scenario, excluded: float) -> list[str]:
    layout, truth = scenario.layout, scenario.truth
    cloning = "each cloning every speaker" if layout.crossed else "one for each speaker"
    sds = ", ".join(f"{':'.join(group)} {number(sd)}" for group, sd in truth.sds.items() if sd)
    return [
        f"Simulated power for {EFFECTS[scenario.term]}: {number(scenario.effect)} logits.",
        f"Design: {counted(layout.sets, 'speaker set')}; {counted(layout.systems, 'system')}, {cloning}; "
        f"{counted(layout.items, 'sentence')} per speaker; "
        f"up to {counted(layout.trials, 'trial')} per listener; "
        f"{len(truth.thresholds) + 1} points; {excluded:.0%} of listeners excluded.",
        f"SDs in logits: {sds or 'none'}.",
    ]


def grid(table: pd.DataFrame) -> str:
    """Power and its Monte Carlo interval, with listeners down the side and speakers across."""
    cells = [f"{row.power:.0%} ({row.lower:.0%} to {row.upper:.0%})" for row in table.itertuples()]
    listeners = table["recruited"].astype(str) + " (" + table["retained"].astype(str) + ")"
    wide = table.assign(cell=cells, listeners=listeners).pivot(
        index="listeners", columns="speakers", values="cell"
    )
    wide = wide.loc[listeners.unique()]
    wide.loc["unlimited"] = table.groupby("speakers")["ceiling"].first().map("about {:.0%}".format)
    wide.columns = pd.Index([f"{count} speakers per set" for count in wide], name="Recruited (retained)")
    return wide.rename_axis(index=None).to_string(col_space=22)


def advice(table: pd.DataFrame, target: float) -> list[str]:
    """For each number of speakers: how many listeners reach the target, or that no number can."""
    sentences = []
    for speakers, rows in table.groupby("speakers"):
        ceiling, enough = rows["ceiling"].iloc[0], rows[rows["power"] >= target]
        if ceiling < target:
            verdict = (
                f"more listeners cannot help: however many take part, power levels off near {ceiling:.0%}, "
                f"short of {target:.0%}. Add speakers"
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
        sentences.append(f"With {speakers} speakers per set, {verdict}.")
    return sentences


def power_figure(table: pd.DataFrame, target: float) -> Figure:
    percent = (table[["power", "lower", "upper"]] * 100).rename(columns={"power": "estimate"})
    points = percent.assign(x=table["recruited"], series=table["speakers"].astype(str) + " speakers per set")
    caption = "Simulated power, with 95% Monte Carlo intervals."
    y_label, x_label = "Simulated power (%)", "Listeners recruited"
    return Figure("power", caption, "intervals", points, y_label, x_label, (0, 100), target * 100)
