"""Embedding distances between originals and clones, and the divergence that conclusions come from."""

from dataclasses import replace

import pandas as pd

from ...stimuli.errors import InputError
from ...stimuli.listing import a_few
from ..inference.answers import filled, present, trimmed, varying
from ..inference.intervals import means_over
from ..inference.linear import Comparison, compare
from ..inference.random_effects import FEWEST_SAMPLED
from ..report.findings import Evidence, Finding
from ..report.sentences import findings_of, named
from ..report.wording import capital, counted
from ..results import ALPHA, Contrast, Figure, Section, Table
from .published_distances import as_published

DISTANCE = "original–clone distance"


def analyse_encoders(distances: pd.DataFrame | None) -> dict[str, Section]:
    """A section for each encoder in the distance table."""
    if distances is None:
        return {}
    sections = {}
    for encoder, rows in distances.groupby("encoder", sort=False):
        if len(rows) < len(distances) and rows.filter(regex="disjoint|tokens").isna().all(axis=None):
            # The user's own rows, in a table that has this column only for the sake of an encoder's.
            rows = rows.drop(columns="d_oo_disjoint", errors="ignore")
        sections[str(encoder)] = analyse_distances(rows, str(encoder))
    return sections


def analyse_distances(distances: pd.DataFrame, encoder: str) -> Section:
    """The section for one encoder's rows of the distance table."""
    rows = trimmed(distances)
    section = Section(
        f"distances_{encoder}",
        f"Embedding distances ({encoder})" if encoder else "Embedding distances",
        notes=_cautions(rows),
        figures=(_figure(rows),),
        methods=_measurement(rows, encoder),
    )
    parts = {"The model of the divergence": _divergence, f"The model of the {DISTANCE}": _distance}
    for name, part in (parts | {"The published model": as_published}).items():
        try:
            section += part(rows)
        except InputError as error:
            omission = (Finding(f"{name} is left out. {error}"),)
            section += Section(findings=omission) if part is _divergence else Section(notes=omission)
    return section + Section(tables=_amounts(rows))


def divergence_tests(distances: pd.DataFrame) -> Comparison:
    """The concluding model: one divergence for each speaker and system, from the baseline without overlap."""
    return _speaker_model(distances.assign(divergence=distances["d_oc"] - _baseline(distances)), "divergence")


def _baseline(rows: pd.DataFrame) -> "pd.Series[float]":
    return rows["d_oo_disjoint" if "d_oo_disjoint" in rows else "d_oo"]


def _speaker_model(rows: pd.DataFrame, response: str) -> Comparison:
    rows = rows[present(rows, "speaker", "speaker_set", "system", response)].dropna(subset=response)
    if rows["speaker"].nunique() < FEWEST_SAMPLED:
        raise InputError("It needs that value for at least three speakers.")
    return compare(trimmed(rows), response)


def _divergence(rows: pd.DataFrame) -> Section:
    result = divergence_tests(rows)
    overall, cells = result.overall_mean(), result.cell_means()
    average = overall.assign(condition="all, weighted equally")[["condition", *overall]]
    tables = (
        Table("divergence_overall", "Clone divergence on average.", average, "concluding", "the average"),
        Table("divergence", "Clone divergence in each condition.", cells, "concluding", "the conditions"),
    )
    findings = findings_of(result.families, "clone divergence", unit="", decimals=3)
    if varying(result.plan.data, "system") and "system" not in result.plan.factors:
        findings.append(
            Finding("Speaker set and system go together here, so a difference may be due to either.")
        )
    model = (
        "linear mixed model (REML, Satterthwaite degrees of freedom)" if result.fit.random else "linear model"
    )
    on_average = _on_average(overall.iloc[0])
    section = Section(
        findings=(Finding(on_average, _by_condition(cells.dropna(subset="p_holm"))), *findings),
        headlines=(on_average,),
        tables=tables if len(cells) > 1 else tables[:1],
        methods=(
            f"The divergence was analysed with the {model} {result.fit.formula}, and the {DISTANCE} "
            "likewise; contrasts of marginal means were Holm-adjusted within each family.",
        ),
    )
    return section + _contrasts(
        result, "divergence", "divergence", result.overall_contrast("Divergence on average")
    )


def _distance(rows: pd.DataFrame) -> Section:
    result = _speaker_model(rows, "d_oc")
    sets = [family for family in result.families if family.compared == ("speaker_set",) and not family.within]
    findings = findings_of(sets, f"the {DISTANCE} itself", unit="", decimals=3)
    return Section(findings=tuple(findings)) + _contrasts(result, "d_oc", DISTANCE)


def _contrasts(result: Comparison, name: str, measure: str, further: tuple[Contrast, ...] = ()) -> Section:
    model = result.model(name, measure, capital(measure))
    families = [family for family in result.families if family.weighting == "equal"]
    return Section(
        tables=tuple(family.table("concluding", name).about(name, measure) for family in families),
        models=(replace(model, contrasts=(*further, *model.contrasts)),),
        effects=result.effects(measure),
    )


def _on_average(overall: "pd.Series[float]") -> Finding:
    if pd.isna(overall["p"]):
        return Finding("The divergence has no estimate: there are too few speakers for its model.")
    verb = "lay reliably" if overall["p"] < ALPHA else "did not lie reliably"
    side = "closer to" if overall["p"] < ALPHA and overall["estimate"] < 0 else "further from"
    estimate, lower, upper, p = overall[["estimate", "lower", "upper", "p"]]
    return Finding(
        f"On average, clones {verb} {side} a speaker's originals than those lay from one another ",
        Evidence(estimate, lower, upper, p, "divergence", decimals=3),
        ".",
    )


def _by_condition(cells: pd.DataFrame) -> str:
    if len(cells) < 2:
        return ""
    reliable = cells[cells["p_holm"] < ALPHA]
    further, closer = reliable[reliable["estimate"] > 0], reliable[reliable["estimate"] < 0]
    where = f"{len(further) or 'none'} of the {len(cells)} conditions"
    if 0 < len(further) < len(cells):
        factors = present(further, "system", "speaker_set")
        names = [" on ".join(map(named, factors, row)) for row in further[factors].astype(str).to_numpy()]
        where += f" ({a_few(names)})"
    opposite = f", and reliably closer in {len(closer)}" if len(closer) else ""
    return f" With Holm's adjustment, they lay reliably further in {where}{opposite}."


def _figure(rows: pd.DataFrame) -> Figure:
    panels = {
        "Original–clone distance, d_oc": rows["d_oc"],
        "Clone divergence as published, d_oc − d_oo": rows["d_oc"] - rows["d_oo"],
    }
    if "d_oo_disjoint" in rows:
        panels["Clone divergence without overlap, d_oc − d_oo_disjoint"] = rows["d_oc"] - _baseline(rows)
    cells = present(rows, "speaker_set", "system")
    parts = []
    for place, (panel, values) in enumerate(panels.items()):
        means = means_over(rows.assign(value=values), "value", unit="speaker", by=cells)
        means[["lower", "upper"]] = means[["lower", "upper"]].clip(-2 if place else 0, 2)
        parts.append(means.assign(panel=panel, x=means.get("system", ""), baseline=0 if place else None))
    caption = (
        "Cosine distances between original speech and its clones: means with 95% intervals across speakers. "
        "On the dashed line, a clone is as close to the originals as they are to each other."
    )
    return Figure("means", caption, "intervals", pd.concat(parts, ignore_index=True), "Cosine distance")


def _cautions(rows: pd.DataFrame) -> tuple[str, ...]:
    notes = []
    if "d_oo_disjoint" not in rows:
        notes.append(
            "The table has no d_oo_disjoint, so the divergence is measured from d_oo. Tokens that overlap or "
            "share a recording make d_oo too small, which inflates the divergence."
        )
    if "baseline" in rows and (single := list(rows.loc[rows["baseline"] == "windows", "speaker"].unique())):
        notes.append(
            f"Only one original recording gave tokens for {a_few(single, 20)}. There the baseline uses "
            "tokens of it that do not overlap, and is smaller than a baseline across recordings would be."
        )
    for what, values in ((f"an {DISTANCE}", rows["d_oc"]), ("a baseline", _baseline(rows))):
        if lacking := list(rows.loc[values.isna(), "speaker"].unique()):
            notes.append(
                f"The models that need {what} leave out rows of {counted(len(lacking), 'speaker')} with "
                f"none: {a_few(lacking, 20)}. Give these speakers more speech, or join their recordings."
            )
    return tuple(notes)


def _amounts(rows: pd.DataFrame) -> tuple[Table, ...]:
    counts = present(rows, "original_tokens", "original_recordings", "clone_tokens", "clone_recordings")
    if not counts:
        return ()
    speakers = rows.groupby(present(rows, "speaker_set", "speaker"), observed=True)[counts].min()
    caption = (
        "The speech behind the distances: tokens, and the recordings that gave any. For clones, the count is "
        "that of the system with fewest."
    )
    return (Table("tokens", caption, speakers.reset_index(), folded=True),)


def _measurement(rows: pd.DataFrame, encoder: str) -> tuple[str, ...]:
    details = [rows[column].iloc[0] for column in ("model", "settings") if filled(rows, column).all()]
    source = f"Speaker embeddings came from {encoder}" + (f" ({'; '.join(details)})." if details else ".")
    baseline = "original tokens that do not overlap" if "d_oo_disjoint" in rows else "original tokens"
    divergence = (
        "Clone divergence was the mean cosine distance between a speaker's original and cloned tokens, less "
        f"the mean distance between {baseline}."
    )
    return (source, divergence) if encoder else (divergence,)
