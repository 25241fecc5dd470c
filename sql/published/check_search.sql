CREATE OR REPLACE FUNCTION published.check_search(run integer, asked text, max_results integer)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    name text := translate(lower(btrim(coalesce(asked, 'blend')) COLLATE "C"), '_', '-');
    is_ready boolean := (SELECT is_available FROM published.search_methods(run) WHERE method = name);
BEGIN
    IF is_ready IS NULL THEN
        RAISE 'There is no method "%"', name USING ERRCODE = 'invalid_parameter_value',
            HINT = format('Choose from: %s.', (
                SELECT string_agg(method, ', ' ORDER BY method) FROM published.search_methods(run)
            ));
    ELSIF NOT is_ready AND run IS NOT NULL THEN
        RAISE 'Run % was not trained for the method "%"', run, name
            USING ERRCODE = 'invalid_parameter_value', HINT = format(
                'Run `followlens run --methods %s`, or set `methods` in followlens.toml.', name
            );
    ELSIF max_results IS NULL OR max_results NOT BETWEEN 0 AND 100000 THEN
        RAISE 'max_results must be from 0 to 100,000' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN name;
END $$;

COMMENT ON FUNCTION published.check_search IS 'Refuses a bad search, or returns its method''s name.';
