"""The study's embedding distances, to show beside its stimuli."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ...exchange.acoustic_tables import read_distances, read_pair_distances
from ...store.store import Store
from ...workspace.provenance import stale_results
from ...workspace.study import Study
from ..site import Site

_ByEncoder = dict[tuple[str, ...], dict[str, float]]


@dataclass(frozen=True)
class Distances:
    of_pairs: _ByEncoder = field(default_factory=dict)
    """By stimulus."""
    of_speakers: _ByEncoder = field(default_factory=dict)
    """`d_oc`, by speaker and system."""
    problems: list[str] = field(default_factory=list)
    """Why some are left out."""


def _as_served(store: Store, version: int) -> Study:
    """With the recordings that listeners hear, which the folder's may no longer be."""
    with store.read() as transaction:
        design = transaction.design(version)
    rows = [{"text": "", "accent": "", **r.columns, **vars(r)} for r in design.recordings.values()]
    table = pd.DataFrame(rows).drop(columns="columns").rename(columns={"id": "recording"}).fillna("")
    return Study(store.folder, design.settings, table)


@lru_cache(maxsize=1)
def _read(store: Store, version: int, files: tuple[tuple[Path, int], ...]) -> Distances:
    stale = stale_results(_as_served(store, version)) if files else {}
    found: dict[Path, _ByEncoder] = {path: defaultdict(dict) for path, _ in files}
    for path, by_encoder in found.items():
        if path == store.folder.distances:
            table = read_distances(path)[["speaker", "system", "encoder", "d_oc"]]
        else:
            table = read_pair_distances(path)[["stimulus", "encoder", "distance"]]
        for *key, encoder, distance in table.dropna().to_numpy().tolist():
            if (path, encoder) not in stale:
                by_encoder[tuple(key)][encoder] = distance
    problems = [why for (path, _), why in stale.items() if path in found]
    return Distances(
        found.get(store.folder.pair_distances, {}), found.get(store.folder.distances, {}), problems
    )


def distances_of(site: Site) -> Distances:
    """Read again whenever a file changes, so `embed` can run while the study is served."""
    paths = (site.store.folder.pair_distances, site.store.folder.distances)
    try:
        return _read(site.store, site.version, tuple((p, p.stat().st_mtime_ns) for p in paths if p.is_file()))
    except InputError as error:
        return Distances(problems=[str(error)])
