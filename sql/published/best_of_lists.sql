CREATE OR REPLACE FUNCTION published.best_of_lists(
    run integer, list_name text, keys integer[], key_weights double precision[], max_results integer
)
RETURNS TABLE (account integer, score double precision, key integer, count integer, followers bigint)
LANGUAGE plpgsql STABLE ROWS 20 AS $$
#variable_conflict use_column
BEGIN
    -- Sorting first means that only the best are looked up, to see that they are not erased.
    RETURN QUERY
    SELECT sums.*, profile.followers
    FROM (
        SELECT * FROM published.sum_lists(run, list_name, keys, key_weights)
        ORDER BY score DESC, account OFFSET 0
    ) AS sums, LATERAL (
        SELECT followers FROM published.accounts WHERE run_id = run AND account = sums.account LIMIT 1
    ) AS profile
    ORDER BY sums.score DESC, sums.account LIMIT max_results;
END $$;

COMMENT ON FUNCTION published.best_of_lists IS 'The best accounts of sum_lists that are not erased.';
