CREATE OR REPLACE FUNCTION published.fold_in(run integer, query_terms text[], query_uses integer[])
RETURNS TABLE (topic_id integer, weight double precision) LANGUAGE sql STABLE ROWS 3 AS $$
    SELECT topic_id, weight
    FROM published.topic_weights(run, 'flda', query_terms, query_uses)
    JOIN catalog.topic_names USING (topic_number)
    WHERE run_id = run
    ORDER BY weight DESC, topic_id
$$;

COMMENT ON FUNCTION published.fold_in IS 'A query''s weights on FLDA''s topics, by their public ids.';
