CREATE OR REPLACE FUNCTION methods.link_lda(
    run integer, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, supporters bigint, reason text)
LANGUAGE sql STABLE AS $$
    SELECT account, score, count::bigint,
        'About ' || published.counted(count, 'account follows', 'accounts follow')
        || ' it for one of the query''s topics'
    FROM published.by_topics(run, 'link-lda', query_terms, query_uses, max_results)
$$;

COMMENT ON FUNCTION methods.link_lda IS
'As flda, with every follow credited to a topic.';
