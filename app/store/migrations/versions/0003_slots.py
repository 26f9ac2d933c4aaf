"""A step holds any number of recordings, and an answer may be a number or several values."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _role(recording: str, other: str) -> str:
    """A pair was named after its clone, and two systems' recordings as "tested vs baseline"."""
    is_baseline = f"stimulus IN ({other}, {other} || ' vs ' || {recording})"
    return f"CASE WHEN {is_baseline} THEN 'baseline' ELSE 'test' END"


def upgrade() -> None:
    op.add_column("answer", sa.Column("number", sa.Double()))
    op.add_column("answer", sa.Column("responses", sa.String()))
    op.add_column("step", sa.Column("slots", sa.String(), nullable=False, server_default="[]"))
    op.add_column("step", sa.Column("plays", sa.String(), nullable=False, server_default="[]"))
    array = "json_array" if op.get_bind().dialect.name == "sqlite" else "json_build_array"
    first = f"{array}(recording_a, {_role('recording_a', 'recording_b')}, 'A')"
    second = f"{array}(recording_b, {_role('recording_b', 'recording_a')}, 'B')"
    op.execute(
        f"""
        UPDATE step SET
            slots = CAST(CASE
                WHEN recording_b IS NOT NULL THEN {array}({first}, {second})
                WHEN recording_a IS NOT NULL THEN {array}({array}(recording_a, 'test', ''))
                ELSE {array}()
            END AS TEXT),
            plays = CAST(CASE
                WHEN plays_b IS NOT NULL THEN {array}(plays_a, plays_b)
                WHEN plays_a IS NOT NULL THEN {array}(plays_a)
                ELSE {array}()
            END AS TEXT)
        """
    )
    for column in ("recording_a", "recording_b", "plays_a", "plays_b"):
        op.drop_column("step", column)
