CREATE OR REPLACE FUNCTION published.text_reason(term text, uses integer)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT 'It wrote "' || term || '" ' || published.counted(uses, 'time', 'times')
$$;

COMMENT ON FUNCTION published.text_reason IS 'The evidence of a text list, or NULL if there is none.';
