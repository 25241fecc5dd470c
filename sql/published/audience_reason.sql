CREATE OR REPLACE FUNCTION published.audience_reason(term text, supporters integer, followers bigint)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT published.counted(supporters, 'keen user', 'keen users') || ' of "' || term || '" '
        || CASE supporters WHEN 1 THEN 'is' ELSE 'are' END || ' among its '
        || published.counted(followers, 'follower', 'followers')
$$;

COMMENT ON FUNCTION published.audience_reason IS 'The evidence of an audience list, or NULL if there is none.';
