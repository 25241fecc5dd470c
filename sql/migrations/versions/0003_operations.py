"""What the nights remember: the drop folder's imports, and what each run was made from."""

from alembic import op

revision = "0003"
down_revision = "0002"

OPERATIONS = """
-- Each look into the drop folder.
CREATE TABLE catalog.drop_runs (
    drop_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,  -- NULL while it runs, and after a kill or an error
    error text,
    posts bigint NOT NULL DEFAULT 0,
    follows bigint NOT NULL DEFAULT 0
);

-- Hashes of the names, sizes and times of what it has imported. A name may be a person's.
CREATE TABLE catalog.dropped_entries (signature text PRIMARY KEY);

CREATE TABLE catalog.run_inputs (
    run_id integer PRIMARY KEY REFERENCES catalog.runs ON DELETE CASCADE,
    digest text NOT NULL,  -- of its corpus's content and its settings
    confirmed_at timestamptz  -- when a night last found nothing new
);
"""


def upgrade() -> None:
    op.execute(OPERATIONS)
