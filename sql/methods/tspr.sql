CREATE OR REPLACE FUNCTION methods.tspr(
    run integer, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, supporters bigint, reason text)
LANGUAGE sql STABLE AS $$
    SELECT account, score, followers,
        'By PageRank in the query''s topics, with '
        || published.counted(followers, 'follower', 'followers')
    FROM published.by_topics(run, 'tspr', query_terms, query_uses, max_results)
$$;

COMMENT ON FUNCTION methods.tspr IS
'Topic-sensitive PageRank on LDA topics.';
