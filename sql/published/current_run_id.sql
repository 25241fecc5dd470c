CREATE OR REPLACE FUNCTION published.current_run_id()
RETURNS integer LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    run integer := nullif(current_setting('followlens.transaction_run_id', true), '');
BEGIN
    -- Keeping the first answer also protects prepared statements: Postgres does not show them
    -- partitions that were attached while their transaction was open.
    IF run IS NULL THEN
        SELECT run_id INTO run FROM catalog.current_run;
        PERFORM set_config('followlens.transaction_run_id', coalesce(run::text, ''), true);
    END IF;
    RETURN run;
END $$;

COMMENT ON FUNCTION published.current_run_id IS
'The run that was current when this transaction first asked.';
