"""Prolific's demographic export."""

import re
from pathlib import Path

import pandas as pd

from ....stimuli.errors import InputError
from ..formats.spelling import plain
from ..tables import read_table

_ID = "Participant id"
_NO_VALUE = ("CONSENT_REVOKED", "DATA_EXPIRED", "NOCODE")
_IDENTIFYING = re.compile(r"(_id|_at|_code|_date_time)\Z")
"""Ids, and the exact times that would lead back to them."""


def prolific_columns(path: Path, recruiter_ids: pd.Series) -> tuple[pd.DataFrame, pd.Index, list[str]]:
    """A `prolific_` column for each demographic, by `recruiter_ids`' index; who revoked consent; notes."""
    table = read_table(path, required=[_ID])
    table = table.set_axis(table[_ID].str.casefold())
    table = table[~table.index.duplicated(keep="last") & (table.index != "")]
    ids = recruiter_ids.str.casefold().str.removesuffix("@email.prolific.com")
    if not (matched := ids.isin(table.index)).any():
        raise InputError(f"No {_ID} of {path} is in the export. Check `recruiter_id` in the mapping.")
    joined = table.reindex(ids).set_axis(ids.index).fillna("")
    revoked = joined.index[(joined == _NO_VALUE[0]).any(axis="columns")]
    counts = {
        f"Listeners who are not in {path}": (~matched).sum(),
        "Listeners who revoked their consent on Prolific, and are excluded": len(revoked),
    }
    columns = {
        "prolific_" + re.sub(r"\W+", "_", plain(name)).strip("_"): joined[name].mask(
            joined[name].isin(_NO_VALUE), ""
        )
        for name in joined.columns
        if not _IDENTIFYING.search(plain(name))
    }
    return pd.DataFrame(columns), revoked, [f"{what}: {count:,}." for what, count in counts.items() if count]
