CREATE OR REPLACE FUNCTION published.ranking(
    run integer, method text, terms text[], uses integer[], max_results integer, left_out integer
)
RETURNS TABLE (rank integer, account integer, score double precision, supporters bigint, reason text)
-- Planning over the partitions afresh for each call would take longer than the search.
LANGUAGE plpgsql STABLE ROWS 20 SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF max_results = 0 THEN
        RETURN;
    END IF;
    RETURN QUERY EXECUTE format($query$
        SELECT (row_number() OVER (ORDER BY score DESC, account))::integer, *
        FROM methods.%I($1, $2, $3, $4 + ($5 IS NOT NULL)::integer)
        WHERE account IS DISTINCT FROM $5
        ORDER BY 1 LIMIT $4
    $query$, replace(method, '-', '_')) USING run, terms, uses, max_results, left_out;
END $$;

COMMENT ON FUNCTION published.ranking IS 'Calls a method, and numbers its rows. Ties go by account id.';
