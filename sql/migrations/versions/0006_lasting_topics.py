"""Lasting topics, example posts, audiences, and the history of ranks and saved searches."""

from alembic import op

revision = "0006"
down_revision = "0005"

TOPICS = """
CREATE SEQUENCE catalog.topic_ids AS integer;
SELECT setval('catalog.topic_ids', max(topic_id)) FROM catalog.topic_names;

ALTER TABLE catalog.topic_names
    ADD has_name boolean NOT NULL DEFAULT false,
    ADD since_run_id integer;  -- from which it has been there without a break
CREATE INDEX ON catalog.topic_names (topic_id, run_id);

-- The words and accounts by which a topic is known again. A run also carries those of retired ones.
CREATE TABLE published.signatures (
    run_id integer NOT NULL,
    topic_id integer NOT NULL,
    weight real NOT NULL,
    term text COLLATE "C",
    account_id text COLLATE "C"
) PARTITION BY LIST (run_id);

CREATE TABLE published.topic_posts (
    run_id integer NOT NULL,
    topic_id integer NOT NULL,
    place integer NOT NULL,
    topic_share real NOT NULL,
    created_at timestamptz,
    post_id text COLLATE "C",
    account_id text COLLATE "C" NOT NULL,
    text text NOT NULL
) PARTITION BY LIST (run_id);

-- Followers go by their place in one shuffle of all accounts. Those below `cut` are kept.
CREATE TABLE published.audiences (
    run_id integer NOT NULL,
    account integer NOT NULL,
    cut integer NOT NULL,
    places integer[] NOT NULL
) PARTITION BY LIST (run_id);
CREATE INDEX ON published.audiences (account);
"""

# No foreign key leads to a search, so that an analyst's open transaction cannot stall a publish.
HISTORY = """
CREATE SCHEMA history;

CREATE TABLE history.runs (
    run_id integer PRIMARY KEY REFERENCES catalog.runs ON DELETE CASCADE,
    previous_run_id integer,  -- never a trial
    follower_total bigint NOT NULL,  -- accounts that follow anyone
    trace jsonb NOT NULL
);

CREATE TABLE history.ranks (
    run_id integer NOT NULL,
    topic_id integer NOT NULL,
    influence double precision NOT NULL,
    topic_followers double precision NOT NULL,
    followers bigint,
    rank integer NOT NULL,
    account_id text COLLATE "C" NOT NULL,
    handle text
);
CREATE INDEX ON history.ranks (run_id, topic_id);
CREATE INDEX ON history.ranks (account_id);

CREATE TABLE history.movers (
    run_id integer NOT NULL,
    topic_id integer NOT NULL,
    strength double precision NOT NULL,  -- negative for a fall
    previous_topic_followers double precision NOT NULL,
    previous_followers bigint NOT NULL,
    previous_rank integer,
    account_id text COLLATE "C" NOT NULL
);

CREATE TABLE history.searches (
    search_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    search_name text NOT NULL UNIQUE,
    query text NOT NULL,
    method text,
    saved_by text NOT NULL DEFAULT session_user,
    saved_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE history.left_out (
    search_id integer,
    account_id text COLLATE "C",
    PRIMARY KEY (search_id, account_id)
);

-- Accounts that are left out are here too, so that the list can change and the history stay.
CREATE TABLE history.results (
    search_id integer,
    run_id integer,
    score double precision,
    supporters bigint,
    place integer,
    account_id text COLLATE "C" NOT NULL,
    handle text,
    PRIMARY KEY (search_id, run_id, place)
);

CREATE FUNCTION history.honour_erasures() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM published.remove_traces(
        array(SELECT id FROM added WHERE kind = 'account'),
        array(SELECT id FROM added WHERE kind = 'post')
    );
    RETURN NULL;
END $$;

-- Triggers fire in order of name, and this one needs the rows that honour_erasures deletes.
CREATE TRIGGER erase_traces AFTER INSERT ON catalog.erasures
REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION history.honour_erasures();
"""


def upgrade() -> None:
    op.execute(TOPICS)
    op.execute(HISTORY)
