CREATE OR REPLACE FUNCTION methods.text(
    run integer, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, supporters bigint, reason text)
LANGUAGE sql STABLE AS $$
    SELECT account, score, 0::bigint, published.text_reason(term, count)
    FROM published.by_terms(run, 'text', query_terms, query_uses, max_results)
$$;

COMMENT ON FUNCTION methods.text IS
'How like the query the account''s own posts are.';
