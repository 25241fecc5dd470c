"""When a run was last asked for, and whether someone rolled back from it."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute(
        "ALTER TABLE catalog.runs ADD chosen_at timestamptz NOT NULL DEFAULT now(),"
        " ADD is_withdrawn boolean NOT NULL DEFAULT false"
    )
