CREATE OR REPLACE FUNCTION analytics.search_influencers(
    query text, max_results integer DEFAULT 20, method text DEFAULT 'blend'
)
RETURNS TABLE (
    rank integer,
    account_id text,
    handle text,
    score double precision,
    supporters bigint,
    unmatched_words text[],
    reason text,
    followers bigint,
    name text,
    bio text,
    profile_url text,
    follower_count bigint,
    last_post_at timestamptz,
    is_bot boolean
)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 20
SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    run integer := published.run_id();
    terms text[];
    uses integer[];
    unmatched text[];
    needs_topics boolean;
BEGIN
    method := published.check_search(run, method, max_results);
    needs_topics := method = 'flda' OR EXISTS (
        SELECT FROM published.listed_methods AS listed
        WHERE run_id = run AND listed.method = search_influencers.method AND model IS NOT NULL
    );
    SELECT array_agg(word ORDER BY place) FILTER (WHERE is_usable),
        array_agg(count ORDER BY place) FILTER (WHERE is_usable),
        array_agg(word ORDER BY place) FILTER (WHERE NOT is_usable)
    INTO terms, uses, unmatched
    FROM (
        SELECT word, min(place) AS place, count(*), is_known AND (NOT needs_topics OR (
            SELECT topic_numbers IS NOT NULL FROM published.terms
            WHERE run_id = run AND term = word LIMIT 1
        )) AS is_usable
        FROM published.match_terms(run, query) WITH ORDINALITY AS words (word, is_known, place)
        GROUP BY word, is_known
    ) AS words;
    IF terms IS NULL THEN
        RAISE NOTICE 'The model knows no word of this query, so nobody is ranked.';
        RETURN;
    END IF;

    RETURN QUERY
    SELECT found.rank, profile.account_id, profile.handle, found.score, found.supporters,
        coalesce(unmatched, '{}'), found.reason, profile.followers, profile.name, profile.bio,
        profile.profile_url, profile.follower_count, profile.last_post_at, profile.is_bot
    FROM published.ranking(run, method, terms, uses, max_results, NULL) AS found, LATERAL (
        SELECT * FROM published.accounts WHERE run_id = run AND account = found.account LIMIT 1
    ) AS profile
    ORDER BY found.rank;
END $$;

COMMENT ON FUNCTION analytics.search_influencers IS
'Ranks the accounts that people interested in the query follow. supporters counts the accounts whose follows back a row, reason says so in words, and unmatched_words names the words that the model does not know. Accounts without evidence are left out. The other columns are as in analytics.accounts.';
