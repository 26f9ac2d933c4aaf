"""What the experimenter said of each edit, and a lab's studies and members."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "edit",
        sa.Column("version", sa.Integer(), sa.ForeignKey("design.version"), primary_key=True),
        sa.Column("changes", sa.String(), nullable=False),
        sa.Column("bears_on_answers", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "lab_study",
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("study_id", sa.String()),
        sa.Column("archived", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "member",
        sa.Column("study", sa.String(), sa.ForeignKey("lab_study.name"), primary_key=True),
        sa.Column("account", sa.String(), sa.ForeignKey("account.name"), primary_key=True),
        sa.Column("role", sa.String(), nullable=False),
    )
