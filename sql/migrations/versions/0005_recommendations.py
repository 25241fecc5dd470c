"""Recommended posts, and the influence of authors on readers."""

from alembic import op

revision = "0005"
down_revision = "0004"

# The tables hold ids and handles of their own, so they outlive the run that they came from.
TABLES = """
CREATE SCHEMA recommended;

-- One row: the run whose topics the other tables use.
CREATE TABLE recommended.edition (
    run_id integer NOT NULL,
    fingerprint text NOT NULL,
    made_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE recommended.posts (
    post bigint PRIMARY KEY,
    created_at timestamptz,
    topic_number integer NOT NULL,
    post_id text COLLATE "C",
    author_id text COLLATE "C" NOT NULL,
    author_handle text,
    text text
);

-- A reason is put into words by the view. `via` is the account that links reader and author.
CREATE TABLE recommended.choices (
    post bigint NOT NULL,
    score double precision NOT NULL,
    place integer NOT NULL,
    reposts integer NOT NULL,
    exchanges integer NOT NULL,
    is_followed boolean NOT NULL,
    is_named boolean NOT NULL,
    has_via_reposted boolean NOT NULL,
    reader_id text COLLATE "C" NOT NULL,
    reader_handle text,
    via_id text COLLATE "C",
    via_handle text
);
CREATE INDEX ON recommended.choices (reader_id);

CREATE TABLE recommended.pairs (
    influence double precision NOT NULL,
    topic_number integer NOT NULL,
    reposts integer NOT NULL,
    passed_over integer NOT NULL,
    reader_id text COLLATE "C" NOT NULL,
    reader_handle text,
    author_id text COLLATE "C" NOT NULL,
    author_handle text
);
CREATE INDEX ON recommended.pairs (reader_id);
CREATE INDEX ON recommended.pairs (author_id);
"""

# An account's tombstone may be its `@handle`. Posts that mention it go too.
ERASING = r"""
CREATE FUNCTION recommended.remove(account_ids text[], post_ids text[])
-- With too little memory to hash a long list of ids, Postgres would scan it for every row.
RETURNS void LANGUAGE plpgsql SET work_mem = '1GB' SET jit = off AS $$
BEGIN
    IF cardinality(account_ids) + cardinality(post_ids) = 0 THEN
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended('followlens recommending', 0));
    WITH gone AS (
        SELECT unnest(account_ids) COLLATE "C" AS id
    ), handles AS (
        SELECT lower(substr(id, 2) COLLATE "default") AS handle FROM gone WHERE id LIKE '@%'
    ), lost_posts AS (
        DELETE FROM recommended.posts
        WHERE post_id IN (SELECT unnest(post_ids))
            OR author_id IN (TABLE gone)
            OR lower(author_handle) IN (TABLE handles)
            OR EXISTS (TABLE handles) AND EXISTS (
                SELECT FROM regexp_matches(lower(text), '[@＠/]((\w+)(?:[.@:-]\w+)*)', 'g') AS word
                WHERE word[1] IN (TABLE handles) OR word[2] IN (TABLE handles)
            )
        RETURNING post
    ), lost_choices AS (
        DELETE FROM recommended.choices
        WHERE post IN (TABLE lost_posts)
            OR reader_id IN (TABLE gone) OR lower(reader_handle) IN (TABLE handles)
            OR via_id IN (TABLE gone) OR lower(via_handle) IN (TABLE handles)
    )
    DELETE FROM recommended.pairs
    WHERE cardinality(account_ids) > 0 AND (
        reader_id IN (TABLE gone) OR lower(reader_handle) IN (TABLE handles)
        OR author_id IN (TABLE gone) OR lower(author_handle) IN (TABLE handles)
    );
END $$;

CREATE FUNCTION recommended.honour_erasures() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM recommended.remove(
        array(SELECT id FROM added WHERE kind = 'account'),
        array(SELECT id FROM added WHERE kind = 'post')
    );
    RETURN NULL;
END $$;

CREATE TRIGGER withdraw_recommendations AFTER INSERT ON catalog.erasures
REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION recommended.honour_erasures();
"""


def upgrade() -> None:
    op.execute(TABLES)
    op.execute(ERASING)
