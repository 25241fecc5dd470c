CREATE OR REPLACE FUNCTION published.remove_terms(gone text[], only_run integer DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    keyed_by_term regclass;
    runs integer[];
BEGIN
    FOR keyed_by_term IN
        SELECT attrelid FROM pg_attribute JOIN pg_class ON oid = attrelid
        WHERE relnamespace = 'published'::regnamespace AND relkind = 'p'
            AND attname = 'term' AND atttypid = 'text'::regtype
    LOOP
        EXECUTE format(
            'DELETE FROM %s WHERE term = ANY ($1) AND run_id = coalesce($2, run_id)', keyed_by_term
        ) USING gone, only_run;
    END LOOP;

    WITH deleted AS (
        DELETE FROM published.topic_words
        WHERE word = ANY (gone) AND run_id = coalesce(only_run, run_id)
        RETURNING run_id
    )
    SELECT array_agg(DISTINCT run_id) INTO runs FROM deleted;
    UPDATE published.topic_words AS stored SET rank = closed.rank
    FROM (
        SELECT run_id, topic_id, word,
            row_number() OVER (PARTITION BY run_id, topic_id ORDER BY rank) AS rank
        FROM published.topic_words WHERE run_id = ANY (runs)
    ) AS closed
    WHERE stored.run_id = ANY (runs) AND stored.rank <> closed.rank
        AND (stored.run_id, stored.topic_id, stored.word)
            = (closed.run_id, closed.topic_id, closed.word);
END $$;

COMMENT ON FUNCTION published.remove_terms IS
'Deletes terms from the loaded runs, and closes the gaps in the ranks of the topics'' words.';
