CREATE OR REPLACE FUNCTION methods.followers(
    run integer, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, supporters bigint, reason text)
LANGUAGE sql STABLE AS $$
    SELECT account, followers::double precision, followers,
        published.counted(followers, 'account follows', 'accounts follow') || ' it'
    FROM published.accounts WHERE run_id = run AND followers > 0
    ORDER BY accounts.followers DESC, account LIMIT max_results
$$;

COMMENT ON FUNCTION methods.followers IS
'The most followed accounts, whatever the query.';
