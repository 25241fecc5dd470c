CREATE OR REPLACE FUNCTION published.query_weights(run integer, query_terms text[], query_uses integer[])
RETURNS TABLE (key integer, weight double precision, term text, users integer, topic_fit real)
LANGUAGE plpgsql STABLE ROWS 3 AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT term_number, strength / sqrt(sum(strength ^ 2) OVER ()), term, users, topic_fit
    FROM (
        SELECT stored.*, sqrt(asked.uses) * rarity AS strength
        FROM unnest(query_terms, query_uses) AS asked (term, uses), LATERAL (
            SELECT term_number, term, users, rarity, topic_fit FROM published.terms
            WHERE run_id = run AND term = asked.term LIMIT 1
        ) AS stored
        ORDER BY users > 1 DESC, strength DESC, term_number LIMIT 60
    ) AS telling;
END $$;

COMMENT ON FUNCTION published.query_weights IS
'A query as a tf-idf vector of length 1, cut to its most telling terms as an account''s words are.';
