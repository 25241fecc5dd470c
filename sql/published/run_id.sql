CREATE OR REPLACE FUNCTION published.run_id()
RETURNS integer LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    run integer := nullif(current_setting('followlens.run_id', true), '');
BEGIN
    IF run IS NULL THEN
        run := published.current_run_id();
    ELSIF NOT EXISTS (SELECT FROM catalog.runs WHERE run_id = run AND is_loaded) THEN
        RAISE 'Run % is not loaded', run USING HINT = 'See is_loaded in analytics.runs.';
    END IF;
    -- Tells upkeep to leave the run's tables until this transaction ends.
    PERFORM pg_try_advisory_xact_lock_shared(hashtext('followlens run'), run);
    RETURN run;
END $$;

COMMENT ON FUNCTION published.run_id IS
'The run that the views show: the setting followlens.run_id, or else the current one. Views call it in a subquery, so that it runs once.';
