"""The paper's REML model of speaker set × system × distance type, with both of its contrast families."""

from itertools import combinations, cycle, islice

import pandas as pd

from ...stimuli.errors import InputError
from ..inference.answers import present, trimmed, varying
from ..inference.contrasts import TEST_COLUMNS
from ..models import lmm
from ..results import FittedModel, Section, Table


def as_published(distances: pd.DataFrame) -> Section:
    cells = present(distances, "speaker_set", "system")
    columns = distances[["speaker", *cells]].assign(OO=distances["d_oo"], OC=distances["d_oc"])
    long = columns.melt(["speaker", *cells], ["OO", "OC"], "distance_type", "distance").dropna()
    long = trimmed(
        long.astype(dict.fromkeys(cells, "category") | {"distance_type": pd.CategoricalDtype(["OO", "OC"])})
    )
    if not varying(long, "distance_type"):
        raise InputError("It needs both d_oo and d_oc.")
    factors = varying(long, *cells)
    fit = lmm(long, f"distance ~ {'*'.join([*factors, 'distance_type'])} + (1|speaker)")
    means = fit.means(*factors, "distance_type")

    family = "OC − OO in every speaker set and system"
    rows = means.contrast("distance_type", [("OC", "OO")]).table(family=family)[[*factors, *TEST_COLUMNS]]
    tables = [
        Table(
            "divergence_published", "Clone divergence, d_oc − d_oo.", rows, "published", family, "published"
        )
    ]
    if "speaker_set" in factors:
        pairs = [(later, earlier) for earlier, later in combinations(long["speaker_set"].cat.categories, 2)]
        family = "the differences between speaker sets within systems"
        rows = means.where(distance_type="OC").contrast("speaker_set", pairs).table(family=family)
        rows["contrast"] = [" − ".join(pair) for pair in islice(cycle(pairs), len(rows))]
        rows = rows[[*factors[1:], "contrast", *TEST_COLUMNS]]
        caption = "Original–clone distance: differences between speaker sets within systems."
        tables.append(Table("speaker_set_published", caption, rows, "published", family, "published"))
    caution = (
        "Speakers were cloned by several systems, so the published model counts each d_oo once per system "
        "and finds divergence too readily."
    )
    cautions = (caution,) if distances["speaker"].duplicated().any() else ()
    return Section(
        tables=tuple(tables),
        models=(FittedModel("published", "published", fit, long, notes=cautions),),
        methods=(f"For comparison, the mean distances were also fitted as {fit.formula}.",),
    )
