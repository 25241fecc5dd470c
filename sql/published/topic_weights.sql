CREATE OR REPLACE FUNCTION published.topic_weights(
    run integer, model_name text, query_terms text[], query_uses integer[]
)
RETURNS TABLE (topic_number integer, weight double precision) LANGUAGE plpgsql STABLE AS $$
DECLARE
    steps CONSTANT integer := 20;
    smallest_weight CONSTANT double precision := 0.02;
    -- In proportion to the topics' sizes, or a word would go to any tiny topic that has it.
    prior double precision[];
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
    SELECT priors INTO prior FROM published.topic_priors WHERE run_id = run AND model = model_name;
    FOR known IN
        SELECT coalesce(other.topic_numbers, stored.topic_numbers) AS topic_numbers,
            coalesce(other.probabilities, stored.probabilities) AS probabilities, asked.uses
        FROM unnest(query_terms, query_uses) AS asked (term, uses)
        CROSS JOIN LATERAL (
            SELECT * FROM published.terms WHERE run_id = run AND term = asked.term LIMIT 1
        ) AS stored
        LEFT JOIN LATERAL (
            SELECT * FROM published.other_terms
            WHERE run_id = run AND term_number = stored.term_number AND model = model_name LIMIT 1
        ) AS other ON true
        WHERE stored.topic_numbers IS NOT NULL
        ORDER BY asked.term COLLATE "C"
    LOOP
        topics := topics || known.topic_numbers;
        phi := phi || known.probabilities;
        ends := ends || cardinality(topics);
        uses := uses || known.uses;
    END LOOP;
    IF topics = '{}' THEN
        RETURN;
    END IF;

    FOR k IN 1 .. cardinality(prior) LOOP
        counts[k - 1] := prior[k];  -- topic numbers start at 0
    END LOOP;
    prior := counts;
    FOR step IN 1 .. steps LOOP
        theta := counts;
        counts := prior;
        first := 1;
        FOR t IN 1 .. cardinality(ends) LOOP
            total := 0;
            FOR e IN first .. ends[t] LOOP
                total := total + theta[topics[e]] * phi[e];
            END LOOP;
            total := total / uses[t];
            FOR e IN first .. ends[t] LOOP
                counts[topics[e]] := counts[topics[e]] + theta[topics[e]] * phi[e] / total;
            END LOOP;
            first := ends[t] + 1;
        END LOOP;
    END LOOP;

    -- The prior is left out of the weights: with it, a short query would be mostly prior.
    RETURN QUERY
    WITH shares AS (
        SELECT n, count / sum(count) OVER () AS share,
            count = max(count) OVER () AS is_largest
        FROM unnest(counts, prior) WITH ORDINALITY AS folded (with_prior, alone, n),
            LATERAL (SELECT with_prior - alone AS count) AS own
    )
    SELECT (n - 1)::integer, share / sum(share) OVER ()
    FROM shares WHERE share >= smallest_weight OR is_largest;
END $$;

COMMENT ON FUNCTION published.topic_weights IS
'The topic weights of a new account that wrote these terms, by a fixed number of EM steps.';
