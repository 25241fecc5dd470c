CREATE OR REPLACE FUNCTION published.counted(number bigint, one text, several text)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(number, 'FM999,999,999,990') || ' ' || CASE number WHEN 1 THEN one ELSE several END
$$;

COMMENT ON FUNCTION published.counted IS 'Such as "1 time" or "1,200 times", for reasons.';
