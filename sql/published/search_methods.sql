CREATE OR REPLACE FUNCTION published.search_methods(run integer)
RETURNS TABLE (method text, description text, is_available boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT method, obj_description(oid, 'pg_proc'),
        method IN ('blend', 'flda', 'followers') OR EXISTS (
            SELECT FROM published.listed_methods AS listed
            WHERE run_id = run AND listed.method = named.method
        )
    FROM pg_proc, LATERAL (SELECT replace(proname, '_', '-') AS method) AS named
    WHERE pronamespace = 'methods'::regnamespace
$$;

COMMENT ON FUNCTION published.search_methods IS
'A method is a function in the schema `methods`. Most work only on a run that has their lists.';
