CREATE OR REPLACE FUNCTION published.match_terms(run integer, query text)
RETURNS TABLE (word text, is_known boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
    folded text COLLATE "C";
    pieces text[];  -- words, and single characters between them
    are_words boolean[];
    ends integer[];
    place integer := 1;
    unknown text := '';
    span text COLLATE "C";
    ahead text COLLATE "C";
    longest record;
    step integer;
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

    WHILE place <= cardinality(pieces) LOOP
        step := NULL;
        IF pieces[place] <> ' ' THEN
            -- No term is longer than 100 characters, and a term ends where a piece does.
            ahead := '';
            ends := '{}';
            FOR later IN place .. cardinality(pieces) LOOP
                EXIT WHEN length(ahead) + length(pieces[later]) > 100;
                ahead := ahead || pieces[later];
                ends := ends || length(ahead);
            END LOOP;
            span := pieces[place];
            SELECT term, topic_numbers IS NULL AS is_stop_word INTO longest
            FROM published.terms
            WHERE run_id = run AND term BETWEEN span AND ahead
                AND left(ahead, length(term)) = term AND length(term) = ANY (ends)
            ORDER BY term DESC LIMIT 1;
            step := array_position(ends, length(longest.term));
        END IF;

        IF step IS NULL AND are_words[place] THEN
            unknown := unknown || pieces[place];  -- Chinese comes a character at a time
        ELSIF unknown <> '' THEN
            RETURN QUERY VALUES (unknown, false);
            unknown := '';
        END IF;
        IF step IS NOT NULL THEN
            IF NOT longest.is_stop_word THEN
                word := longest.term;
                is_known := true;
                RETURN NEXT;
            END IF;
        END IF;
        place := place + coalesce(step, 1);
    END LOOP;
    IF unknown <> '' THEN
        RETURN QUERY VALUES (unknown, false);
    END IF;
END $$;

COMMENT ON FUNCTION published.match_terms IS
'Cuts a query into the longest terms of the run''s vocabulary, and the words that are left over. Skips stop words.';
