"""What the search methods read, besides FLDA's own tables."""

from alembic import op

revision = "0004"
down_revision = "0003"

TABLES = """
-- A stop word has no number, and a term too rare for the model has no topics.
ALTER TABLE published.terms
    ADD term_number integer, ADD users integer, ADD rarity real, ADD topic_fit real;
CREATE INDEX ON published.terms (term_number);
CREATE INDEX ON published.accounts (followers DESC, account);

-- The methods that the run has lists for. `model` is the one whose topics are their keys.
CREATE TABLE published.listed_methods (
    run_id integer NOT NULL,
    method text NOT NULL,
    model text
) PARTITION BY LIST (run_id);

-- The best accounts for a term or a topic. An erased account's number stays, and leads nowhere.
CREATE TABLE published.lists (
    run_id integer NOT NULL,
    key integer NOT NULL,
    method text NOT NULL,
    accounts integer[] NOT NULL,
    weights real[] NOT NULL,
    counts integer[] NOT NULL
) PARTITION BY LIST (run_id);
CREATE INDEX ON published.lists (key);
-- Trying to compress these would take most of the time of loading them.
ALTER TABLE published.lists
    ALTER accounts SET STORAGE EXTERNAL,
    ALTER weights SET STORAGE EXTERNAL,
    ALTER counts SET STORAGE EXTERNAL;

CREATE TABLE published.account_terms (
    run_id integer NOT NULL,
    account integer NOT NULL,
    term_numbers integer[] NOT NULL,
    counts integer[] NOT NULL
) PARTITION BY LIST (run_id);
CREATE INDEX ON published.account_terms (account);

-- What folding a query in needs: each model's prior on each topic, and the other models' phi.
CREATE TABLE published.topic_priors (
    run_id integer NOT NULL,
    model text NOT NULL,
    priors double precision[] NOT NULL
) PARTITION BY LIST (run_id);

CREATE TABLE published.other_terms (
    run_id integer NOT NULL,
    term_number integer NOT NULL,
    model text NOT NULL,
    topic_numbers integer[] NOT NULL,
    probabilities double precision[] NOT NULL
) PARTITION BY LIST (run_id);
CREATE INDEX ON published.other_terms (term_number);
"""


def upgrade() -> None:
    op.execute(TABLES)
