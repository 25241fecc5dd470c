CREATE OR REPLACE FUNCTION published.by_topics(
    run integer, list_name text, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, key integer, count integer, followers bigint)
LANGUAGE sql STABLE ROWS 20 AS $$
    SELECT best.*
    FROM (
        SELECT array_agg(topic_number) AS keys, array_agg(weight) AS weights
        FROM published.listed_methods, published.topic_weights(run, model, query_terms, query_uses)
        WHERE run_id = run AND method = list_name
    ) AS asked, published.best_of_lists(run, list_name, keys, weights, max_results) AS best
$$;

COMMENT ON FUNCTION published.by_topics IS 'Equation 9 for a method whose lists are by topic.';
