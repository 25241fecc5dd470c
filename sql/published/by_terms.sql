CREATE OR REPLACE FUNCTION published.by_terms(
    run integer, list_name text, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, term text, count integer, followers bigint)
LANGUAGE sql STABLE ROWS 20 AS $$
    SELECT account, score, terms[array_position(keys, key)], count, followers
    FROM (
        SELECT array_agg(key) AS keys, array_agg(weight) AS weights, array_agg(term) AS terms
        FROM published.query_weights(run, query_terms, query_uses)
    ) AS asked, published.best_of_lists(run, list_name, keys, weights, max_results)
$$;

COMMENT ON FUNCTION published.by_terms IS 'The ranking of a method whose lists are by term.';
