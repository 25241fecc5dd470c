CREATE OR REPLACE FUNCTION methods.audience(
    run integer, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, supporters bigint, reason text)
LANGUAGE sql STABLE AS $$
    SELECT account, score, count::bigint, published.audience_reason(term, count, followers)
    FROM published.by_terms(run, 'audience', query_terms, query_uses, max_results)
$$;

COMMENT ON FUNCTION methods.audience IS
'Whom the users of the query''s words follow, set against whom everyone follows.';
