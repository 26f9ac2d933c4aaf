"""Whether listeners and an encoder put speakers, and single pairs, in the same order."""

import math
from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from ..inference.answers import present, trimmed, varying
from ..inference.intervals import Correlation, rank_correlation
from ..report.findings import Evidence, Finding, joined
from ..report.wording import capital, counted
from ..results import Figure, Section, Table
from .distances import DISTANCE

MOST_DISAGREEMENTS = 10
METHOD = (
    "Mean similarity ratings and original–clone distances were compared by Spearman's correlation over "
    "speakers and systems, with an interval from a leave-one-speaker-out jackknife."
)


def shared_keys(answers: pd.DataFrame, distances: pd.DataFrame) -> list[str]:
    """The columns that match an answer with one distance per encoder; none if the answers lack one."""
    needed = ["speaker", *varying(distances, "system")]
    return present(answers, "speaker", "system") if present(answers, *needed) == needed else []


def compare_speakers(
    answers: pd.DataFrame, distances: pd.DataFrame, pair_distances: pd.DataFrame | None
) -> Section:
    """The mean rating of each speaker's clones by each system, against that speaker's distance."""
    keys = shared_keys(answers, distances)
    if not keys:
        return Section(
            notes=("The ratings lack a speaker or a system, so they cannot be matched with distances.",)
        )
    cells = _mean_ratings(answers, keys)
    measured = distances[["encoder", "speaker", "speaker_set", "system"]].assign(distance=distances["d_oc"])
    points = trimmed(measured.merge(cells, on=keys).dropna(subset="distance"))
    section = Section()
    if unmatched := len(cells) - len(points.drop_duplicates(keys)):
        note = f"{unmatched} of the {len(cells)} rated combinations of speaker and system have no distance."
        if len(measured.merge(cells, on=keys).drop_duplicates(keys)) < len(cells):
            note += " Check that both tables spell the names alike."
        section += Section(notes=(note,))
    if len(points) < 3:
        return section
    rows, findings, overall = [], [], {}
    for encoder, own in points.groupby("encoder", sort=False):
        size = {"points": len(own), "speakers": own["speaker"].nunique()}
        correlations = _correlations(own)
        rows += [{"encoder": encoder, "over": over, **size, **asdict(c)} for over, c in correlations.items()]
        overall[str(encoder)] = next(iter(correlations.values()))
        findings.append(_finding(overall[str(encoder)], str(encoder) or "the encoder", **size))
    caption = (
        f"Rank correlations of mean similarity with {DISTANCE}. Intervals come from a jackknife over "
        "speakers, and need five of them."
    )
    scatter = Figure(
        "speakers",
        f"Mean similarity rating against {DISTANCE}, with a point for each speaker and system.",
        "scatter",
        points.assign(panel=points["encoder"], x=points["distance"], y=points["mean_rating"]),
        "Mean similarity rating",
        capital(DISTANCE),
    )
    tables = (
        Table("correlations", caption, pd.DataFrame(rows)),
        _disagreements(answers, points, pair_distances),
    )
    return section + Section(
        findings=tuple(findings),
        headlines=_headline(overall),
        figures=(scatter,),
        tables=tables,
        methods=(METHOD,),
    )


def _mean_ratings(answers: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return answers.groupby(keys, observed=True)["value"].agg(ratings="size", mean_rating="mean").reset_index()


def _correlations(points: pd.DataFrame) -> dict[str, Correlation]:
    values = points[["distance", "mean_rating"]]
    versions = {"speakers and systems": values}
    if varying(points, "system"):
        means = values.groupby(points["system"], observed=True).transform("mean")
        versions["speakers, with system means removed"] = values - means
    return {
        name: rank_correlation(pairs["distance"], pairs["mean_rating"], points["speaker"])
        for name, pairs in versions.items()
    }


def _finding(correlation: Correlation, encoder: str, points: int, speakers: int) -> Finding:
    claim = f"Rated similarity {correlation.trend} with the distance at which {encoder} placed a clone"
    size = f"{counted(points, 'point')} from {counted(speakers, 'speaker')}"
    return Finding(claim, " ", correlation.evidence(size), ".")


def _headline(correlations: Mapping[str, Correlation]) -> tuple[Finding, ...]:
    """A faithful clone has a low distance, so agreement is a negative correlation."""
    clauses: list[Finding] = []
    for encoder, correlation in correlations.items():
        if math.isnan(correlation.lower):
            continue
        verb = "did not reliably agree"
        if correlation.reliable:
            verb = "agreed" if correlation.rho < 0 else "disagreed"
        agreement = Evidence(
            -correlation.rho, -correlation.upper, -correlation.lower, label="rank correlation"
        )
        subject = f"the {encoder} embeddings" if encoder else "the embeddings"
        whom = "" if clauses else " with listeners on which clones are most like their speakers"
        clauses.append(Finding(f"{subject} {verb}{whom} ", agreement))
    return (Finding(joined(clauses), ".").opening(),) if clauses else ()


def _disagreements(answers: pd.DataFrame, points: pd.DataFrame, pair_distances: pd.DataFrame | None) -> Table:
    rows, names, what = points, present(points, "speaker", "system"), "speakers and systems"
    if pair_distances is not None:
        pairs = pair_distances[["encoder", "stimulus", "distance"]].dropna()
        if len(pairs := pairs.merge(_mean_ratings(answers, ["stimulus"]))):
            rows, names, what = pairs, ["stimulus"], "pairs"
    by_encoder = rows.groupby("encoder")
    rows = rows[["encoder", *names, "ratings", "mean_rating", "distance"]].assign(
        rank_by_listeners=by_encoder["mean_rating"].rank(ascending=False),
        rank_by_encoder=by_encoder["distance"].rank(),
    )
    gap = (rows["rank_by_listeners"] - rows["rank_by_encoder"]).abs()
    order = rows.assign(gap=-gap).sort_values(["encoder", "gap"]).index
    caption = (
        f"The {what} on which listeners and encoder disagree most. Rank 1 is the most similar of "
        f"{by_encoder.size().max():,}."
    )
    return Table(
        "disagreements", caption, rows.loc[order].groupby("encoder").head(MOST_DISAGREEMENTS), folded=True
    )
