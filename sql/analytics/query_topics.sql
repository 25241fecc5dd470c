CREATE OR REPLACE FUNCTION analytics.query_topics(query text)
RETURNS TABLE (topic_id integer, label text, weight double precision)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 3 SET search_path = pg_catalog, pg_temp AS $$
    WITH words AS (
        SELECT word, count(*)::integer FROM analytics.query_terms(query) WHERE is_known GROUP BY word
    )
    SELECT topic_id, topic_names.label, folded.weight
    FROM (SELECT array_agg(word) AS terms, array_agg(count) AS uses FROM words) AS asked,
        published.fold_in(published.run_id(), terms, uses) AS folded
    JOIN catalog.topic_names USING (topic_id)
    WHERE topic_names.run_id = (SELECT published.run_id())
    ORDER BY folded.weight DESC, topic_id
$$;

COMMENT ON FUNCTION analytics.query_topics IS
'The topics that a query is about. The weights add up to 1, and are those that the flda method ranks with.';
