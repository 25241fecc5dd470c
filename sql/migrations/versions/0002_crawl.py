"""The crawl frontier and the record of crawls."""

from alembic import op

revision = "0002"
down_revision = "0001"

CRAWL = """
-- Every account that a crawl has met. It holds ids only: the records are in the lake.
CREATE TABLE catalog.crawl_accounts (
    network text,
    account_id text COLLATE "C",
    host text NOT NULL,  -- the server that has the account
    via text,  -- another server's copy of it
    seed text,  -- the name that it was given by, if it is a stored seed
    depth integer,  -- links from the nearest seed; NULL if no link leads to it
    links integer NOT NULL DEFAULT 0,  -- crawled accounts that follow it, and seeds it follows
    follower_count bigint,
    is_ranked boolean NOT NULL DEFAULT false,
    mark text,  -- its newest stored post, in the network's own terms
    visited_at timestamptz,  -- posts and follows
    checked_at timestamptz,  -- the profile
    failed_at timestamptz,
    failures integer NOT NULL DEFAULT 0,  -- in a row
    PRIMARY KEY (account_id, network)
);

-- The posts that analysts can see.
CREATE TABLE catalog.crawl_posts (
    network text,
    post_id text COLLATE "C",
    host text NOT NULL,
    checked_at timestamptz,
    failed_at timestamptz,
    PRIMARY KEY (network, post_id)
);

CREATE TABLE catalog.crawl_runs (
    crawl_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    network text NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,  -- NULL while it runs, and after a kill or an error
    error text,
    visited bigint NOT NULL DEFAULT 0,
    posts bigint NOT NULL DEFAULT 0,
    follows bigint NOT NULL DEFAULT 0,
    failed bigint NOT NULL DEFAULT 0
);
"""


def upgrade() -> None:
    op.execute(CRAWL)
