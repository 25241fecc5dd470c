CREATE OR REPLACE FUNCTION analytics.search_influencers(
    query text, max_results integer DEFAULT 20, method text DEFAULT 'flda'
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
    -- A method is a function in the schema `methods`, with the signature of methods.flda.
    known_methods text[] := array(
        SELECT proname FROM pg_proc WHERE pronamespace = 'methods'::regnamespace ORDER BY proname
    );
    terms text[];
    unmatched text[];
BEGIN
    method := lower(coalesce(method, 'flda') COLLATE "C");
    IF method <> ALL (known_methods) THEN
        RAISE 'There is no method "%"', method USING ERRCODE = 'invalid_parameter_value',
            HINT = format('Choose from: %s.', array_to_string(known_methods, ', '));
    ELSIF max_results IS NULL OR max_results NOT BETWEEN 0 AND 100000 THEN
        RAISE 'max_results must be from 0 to 100,000' USING ERRCODE = 'invalid_parameter_value';
    ELSIF max_results = 0 THEN
        RETURN;
    END IF;

    SELECT array_agg(word ORDER BY place) FILTER (WHERE is_known),
        array_agg(word ORDER BY place) FILTER (WHERE NOT is_known AND is_first)
    INTO terms, unmatched
    FROM (
        SELECT *, place = min(place) OVER (PARTITION BY word) AS is_first
        FROM published.match_terms(run, query) WITH ORDINALITY AS words (word, is_known, place)
    ) AS words;
    IF terms IS NULL THEN
        RAISE NOTICE 'The model knows no word of this query, so nobody is ranked.';
        RETURN;
    END IF;

    RETURN QUERY EXECUTE format($query$
        SELECT (row_number() OVER (ORDER BY ranked.score DESC, ranked.account))::integer,
            account_id, handle, ranked.score, ranked.supporters, $4, ranked.reason,
            followers, name, bio, profile_url, follower_count, last_post_at, is_bot
        FROM methods.%I($1, $2, $3) AS ranked, LATERAL (
            SELECT * FROM published.accounts WHERE run_id = $1 AND account = ranked.account LIMIT 1
        ) AS profile
        ORDER BY 1
    $query$, method) USING run, terms, max_results, coalesce(unmatched, '{}');
END $$;

COMMENT ON FUNCTION analytics.search_influencers IS
'Ranks the accounts that people interested in the query follow. supporters counts the accounts whose follows back a row, reason says so in words, and unmatched_words names the words that the model does not know. Accounts without evidence are left out. The other columns are as in analytics.accounts.';
