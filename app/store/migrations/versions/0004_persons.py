"""What tells one person's attempts apart, what was forgiven them, and MUSHRA's count of high anchors."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_EARLIER_RULES = (
    "ineligible;no_headphones;headphone_test;duplicate;second_try;incomplete;"
    "attention;anchors;timing;one_answer;shared_browser"
)


def upgrade() -> None:
    for column in (
        sa.Column("id_hash", sa.String()),
        sa.Column("earlier_sessions", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("visit", sa.String()),
        sa.Column("timed", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("sent_away_at", sa.Integer()),
        sa.Column("forgiven", sa.String(), nullable=False, server_default=""),
        sa.Column("fast_run", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("high_anchors", sa.Integer()),
    ):
        op.add_column("listener", column)
    op.create_index("ix_listener_id_hash", "listener", ["id_hash"])
    op.create_table(
        "anchor_count",
        sa.Column("item", sa.String(), primary_key=True),
        sa.Column("listeners", sa.Integer(), nullable=False),
        sa.Column("too_high", sa.Integer(), nullable=False),
    )
    op.execute("UPDATE listener SET sent_away_at = position WHERE screened_out")
    # Every verdict stays as it was: an inclusion overrode all rules, and left the first attempt retained too.
    op.execute(f"UPDATE listener SET forgiven = '{_EARLIER_RULES}' WHERE decision")
    op.execute(
        "UPDATE listener SET forgiven = 'duplicate' WHERE included AND decision IS NULL "
        "AND recruiter_id IN (SELECT recruiter_id FROM listener WHERE decision)"
    )
