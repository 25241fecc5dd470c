CREATE OR REPLACE FUNCTION methods.twitterrank(
    run integer, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, supporters bigint, reason text)
LANGUAGE sql STABLE AS $$
    SELECT account, score, followers,
        'By TwitterRank in the query''s topics, with '
        || published.counted(followers, 'follower', 'followers')
    FROM published.by_topics(run, 'twitterrank', query_terms, query_uses, max_results)
$$;

COMMENT ON FUNCTION methods.twitterrank IS
'PageRank on LDA topics that favours followees who post much and have like interests.';
