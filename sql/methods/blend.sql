CREATE OR REPLACE FUNCTION methods.blend(
    run integer, query_terms text[], query_uses integer[], max_results integer
)
RETURNS TABLE (account integer, score double precision, supporters bigint, reason text)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    keys integer[];
    weights double precision[];
    terms text[];
    fit double precision;
    text_weight double precision;
BEGIN
    -- Own posts count for more the more words there are to match: sum(weight) is 1 for one word,
    -- and the root of n for n equal ones.
    SELECT array_agg(key), array_agg(weight), array_agg(term),
        sum(weight ^ 2 * topic_fit), 20 * sum(weight) ^ 1.3
    INTO keys, weights, terms, fit, text_weight
    FROM published.query_weights(run, query_terms, query_uses);

    RETURN QUERY
    WITH audience AS (
        SELECT account, score / max(score) OVER () AS score, key, count
        FROM published.sum_lists(run, 'audience', keys, weights)
    ), influence AS (
        SELECT account, score / max(score) OVER () AS score, supporters, reason
        FROM methods.flda(run, query_terms, query_uses, greatest(50, max_results))
    ), agreement AS (
        -- Topics are trusted as far as the words' own audience bears them out. That keeps a narrow
        -- query from being answered for the broad topic that its words happen to be in.
        SELECT coalesce(
            sum(audience.score * influence.score * (rank <= 50)::integer) / sqrt(
                sum(audience.score ^ 2) * sum(influence.score ^ 2) FILTER (WHERE rank <= 50)
            ),
            CASE count(audience.score) WHEN 0 THEN 0.5 ELSE 0 END
        ) AS cosine
        FROM audience FULL JOIN (
            SELECT *, row_number() OVER (ORDER BY score DESC, account) AS rank FROM influence
        ) AS influence USING (account)
    ), topics AS (
        SELECT account, 16 * cosine ^ 3 * fit ^ 2 * score AS score, supporters, reason
        FROM influence, agreement WHERE cosine > 0
    ), own AS (
        SELECT account, text_weight * score AS score, key, count
        FROM published.sum_lists(run, 'text', keys, weights)
    ), ranked AS (
        SELECT account,
            coalesce(audience.score, 0) + coalesce(topics.score, 0) + coalesce(own.score, 0) AS score,
            audience.key AS audience_key, audience.count AS keen_users,
            own.key AS own_key, own.count AS uses, topics.supporters,
            -- A topic that has little to do with the query would explain nothing.
            CASE WHEN topics.score >= 0.1 * (coalesce(audience.score, 0) + coalesce(own.score, 0))
                THEN topics.reason END AS topic_reason
        FROM audience FULL JOIN topics USING (account) FULL JOIN own USING (account)
        ORDER BY score DESC, account OFFSET 0
    )
    SELECT account, score,
        coalesce(greatest(keen_users, CASE WHEN topic_reason IS NOT NULL THEN supporters END), 0),
        concat_ws(
            '. ',
            published.audience_reason(terms[array_position(keys, audience_key)], keen_users, followers),
            published.text_reason(terms[array_position(keys, own_key)], uses),
            topic_reason
        )
    FROM ranked, LATERAL (
        SELECT followers FROM published.accounts WHERE run_id = run AND account = ranked.account LIMIT 1
    ) AS profile
    ORDER BY score DESC, account LIMIT max_results;
END $$;

COMMENT ON FUNCTION methods.blend IS
'Adds up audience, flda and text, each weighed by how much evidence it has for the query.';
