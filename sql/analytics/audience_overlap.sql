CREATE OR REPLACE FUNCTION analytics.audience_overlap(a text, b text)
RETURNS TABLE (
    account_a text,
    handle_a text,
    account_b text,
    handle_b text,
    followers_a bigint,
    followers_b bigint,
    shared_followers bigint,
    margin bigint,
    share_of_a double precision,
    share_of_b double precision,
    jaccard double precision,
    lift double precision
)
LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    run integer := published.run_id();
    one published.accounts := published.find_account(run, a);
    other published.accounts := published.find_account(run, b);
    fewest bigint := least(one.followers, other.followers);
    seen bigint;  -- shared followers in both samples
    rate double precision;  -- the chance that a shared follower is among them
    shared double precision;
BEGIN
    SELECT (SELECT count(*) FROM (SELECT unnest(x.places) INTERSECT SELECT unnest(y.places)) AS common),
        least(x.cut, y.cut)::double precision / runs.account_count
    INTO seen, rate
    FROM published.audiences AS x
    JOIN published.audiences AS y USING (run_id)
    JOIN catalog.runs USING (run_id)
    WHERE run_id = run AND x.account = one.account AND y.account = other.account;

    IF fewest = 0 OR one.account = other.account THEN
        shared := fewest;
        margin := 0;
    ELSIF seen IS NOT NULL THEN
        shared := least(round(seen / rate), fewest);
        -- The upper side of a 95% interval, which is the wider one, also when none was seen.
        margin := least(ceil(2 * (sqrt((seen + 1) * (1 - rate)) + 1 - rate) / rate), fewest);
    END IF;
    RETURN QUERY SELECT
        one.account_id::text, one.handle, other.account_id::text, other.handle,
        one.followers, other.followers, shared::bigint, margin,
        shared / nullif(one.followers, 0),
        shared / nullif(other.followers, 0),
        shared / nullif(one.followers + other.followers - shared, 0),
        shared / nullif(one.followers * other.followers, 0)
            * (SELECT follower_total FROM history.runs WHERE run_id = run);
END $$;

COMMENT ON FUNCTION analytics.audience_overlap IS
'How many followers in this corpus two accounts share. Takes handles or ids. margin is 0 if shared_followers is exact, and else bounds its error 95 times in 100. lift is the overlap over that of unrelated accounts. The figures are NULL for an account outside the 200,000 most followed.';
