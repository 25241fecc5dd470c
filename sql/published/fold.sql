CREATE OR REPLACE FUNCTION published.fold(run integer, words text)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT normalize(string_agg(coalesce(
            (SELECT replacement FROM published.folding WHERE run_id = run AND character = letter),
            letter
        ), '' ORDER BY place), NFC)
        FROM string_to_table(words COLLATE "C", NULL) WITH ORDINALITY AS letters (letter, place)
    );
END $$;

COMMENT ON FUNCTION published.fold IS
'Unicode and case folding, exactly as the run''s corpus had it, whatever the database''s locale.';
