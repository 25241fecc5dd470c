CREATE OR REPLACE FUNCTION published.match_terms(run integer, query text)
RETURNS TABLE (word text, is_known boolean)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    folded text COLLATE "C";
    pieces text[];  -- words, and single characters between them
    are_words boolean[];
    piece_ending_at integer[];  -- by offset in the folded query
    place integer := 1;  -- the piece to match from
    passed integer := 0;  -- the characters before it
    ahead text COLLATE "C" := '';  -- the text from there through the piece `seen`
    seen integer := 0;
    longest text;
    is_stop_word boolean;
    unknown text := '';
BEGIN
    IF length(query) > 50000 THEN
        RAISE 'The query has over 50,000 characters' USING HINT = 'Shorten it.';
    END IF;
    folded := regexp_replace(published.fold(run, query) COLLATE "C", ' +', ' ', 'g');
    SELECT array_agg(coalesce(piece[1], piece[2]) ORDER BY n), array_agg(piece[1] IS NOT NULL ORDER BY n)
    INTO pieces, are_words
    FROM published.word_patterns,
        regexp_matches(folded, '(' || pattern || ')|(.)', 'g') WITH ORDINALITY AS cut (piece, n)
    WHERE run_id = run;
    piece_ending_at := array_fill(NULL::integer, ARRAY[coalesce(length(folded), 0)]);

    WHILE place <= cardinality(pieces) LOOP
        -- No term is longer than 100 characters.
        WHILE seen < cardinality(pieces) AND length(ahead) < 100 LOOP
            seen := seen + 1;
            ahead := ahead || pieces[seen];
            piece_ending_at[passed + length(ahead)] := seen;
        END LOOP;
        longest := NULL;
        IF pieces[place] <> ' ' THEN
            SELECT term, term_number IS NULL INTO longest, is_stop_word
            FROM published.terms
            WHERE run_id = run AND term BETWEEN pieces[place] AND ahead
                AND left(ahead, length(term)) = term
                AND piece_ending_at[passed + length(term)] IS NOT NULL
            ORDER BY term DESC LIMIT 1;
        END IF;

        IF longest IS NULL AND are_words[place] THEN
            unknown := unknown || pieces[place];  -- Chinese comes a character at a time
        ELSIF unknown <> '' THEN
            RETURN QUERY VALUES (unknown, false);
            unknown := '';
        END IF;
        IF longest IS NOT NULL AND NOT is_stop_word THEN
            RETURN QUERY VALUES (longest, true);
        END IF;
        longest := coalesce(longest, pieces[place]);
        ahead := substr(ahead, length(longest) + 1);
        passed := passed + length(longest);
        place := piece_ending_at[passed] + 1;
    END LOOP;
    IF unknown <> '' THEN
        RETURN QUERY VALUES (unknown, false);
    END IF;
END $$;

COMMENT ON FUNCTION published.match_terms IS
'Cuts a query into the longest terms of the run''s vocabulary, and the words that are left over. Skips stop words.';
