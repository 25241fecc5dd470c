CREATE OR REPLACE FUNCTION published.fold_in(run integer, query_terms text[])
RETURNS TABLE (topic_id integer, weight double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    steps CONSTANT integer := 20;
    smallest_weight CONSTANT double precision := 0.02;
    topic_count integer;
    prior double precision;
    -- One entry for each (term, topic). The entries of the term t end at ends[t].
    topics integer[] := '{}';
    phi double precision[] := '{}';
    ends integer[] := '{}';
    uses integer[] := '{}';
    known record;
    theta double precision[];
    counts double precision[];
    first integer;
    total double precision;
BEGIN
    SELECT count(*), min(alpha) INTO topic_count, prior FROM published.topics WHERE run_id = run;
    FOR known IN
        SELECT stored.*, asked.uses
        FROM (SELECT term, count(*) AS uses FROM unnest(query_terms) AS term GROUP BY term) AS asked,
            LATERAL (
                SELECT topic_numbers, probabilities FROM published.terms
                WHERE run_id = run AND term = asked.term LIMIT 1
            ) AS stored
        ORDER BY asked.term COLLATE "C"
    LOOP
        topics := topics || known.topic_numbers;
        phi := phi || known.probabilities;
        ends := ends || cardinality(topics);
        uses := uses || known.uses::integer;
    END LOOP;
    IF topics = '{}' THEN
        RETURN;
    END IF;

    counts := array_fill(0, ARRAY[topic_count], ARRAY[0]);
    FOR step IN 1 .. steps LOOP
        theta := counts;
        counts := array_fill(0, ARRAY[topic_count], ARRAY[0]);
        first := 1;
        FOR t IN 1 .. cardinality(ends) LOOP
            total := 0;
            FOR e IN first .. ends[t] LOOP
                total := total + (theta[topics[e]] + prior) * phi[e];
            END LOOP;
            total := total / uses[t];
            FOR e IN first .. ends[t] LOOP
                counts[topics[e]] := counts[topics[e]] + (theta[topics[e]] + prior) * phi[e] / total;
            END LOOP;
            first := ends[t] + 1;
        END LOOP;
    END LOOP;

    -- The prior is left out of the weights: with it, a short query would be mostly prior.
    RETURN QUERY
    WITH shares AS (
        SELECT n - 1 AS topic_number, count / sum(count) OVER () AS share,
            count = max(count) OVER () AS is_largest
        FROM unnest(counts) WITH ORDINALITY AS folded (count, n)
    ), kept AS (
        SELECT topic_number, share / sum(share) OVER () AS share
        FROM shares WHERE share >= smallest_weight OR is_largest
    )
    SELECT names.topic_id, kept.share
    FROM kept JOIN catalog.topic_names AS names USING (topic_number)
    WHERE names.run_id = run
    ORDER BY kept.share DESC, names.topic_id;
END $$;

COMMENT ON FUNCTION published.fold_in IS
'The topic weights of a new account that wrote these terms, by a fixed number of EM steps.';
