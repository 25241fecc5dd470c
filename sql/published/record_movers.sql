CREATE OR REPLACE FUNCTION published.record_movers(run integer, previous integer)
RETURNS void LANGUAGE sql AS $$
    WITH topics AS (
        SELECT topic_id, now.link_share / nullif(before.link_share, 0) * (
            SELECT (a.link_count * a.content_share) / nullif(b.link_count * b.content_share, 0)
            FROM catalog.runs AS a, catalog.runs AS b WHERE a.run_id = run AND b.run_id = previous
        ) AS growth
        FROM published.topics AS now JOIN published.topics AS before USING (topic_id)
        WHERE now.run_id = run AND before.run_id = previous
    ), candidates AS (
        SELECT DISTINCT topics.topic_id, growth, account_id
        FROM topics, unnest(ARRAY[run, previous]) AS either, LATERAL (
            SELECT run_id, account FROM published.influence
            WHERE run_id = either AND topic_id = topics.topic_id ORDER BY rank LIMIT 200
        ) AS head
        JOIN published.accounts USING (run_id, account)
    ), compared AS (
        SELECT candidates.topic_id, account_id, growth,
            ranked.rank, was_ranked.rank AS previous_rank,
            coalesce(ranked.topic_followers, 0) AS credited,
            coalesce(was_ranked.topic_followers, 0) AS was_credited,
            now.followers, coalesce(before.followers, 0) AS previous_followers
        FROM candidates
        JOIN (SELECT * FROM published.accounts WHERE run_id = run) AS now USING (account_id)
        LEFT JOIN (SELECT * FROM published.accounts WHERE run_id = previous) AS before USING (account_id)
        LEFT JOIN published.influence AS ranked
            ON (ranked.run_id, ranked.account, ranked.topic_id) = (run, now.account, candidates.topic_id)
        LEFT JOIN published.influence AS was_ranked
            ON (was_ranked.run_id, was_ranked.account, was_ranked.topic_id)
                = (previous, before.account, candidates.topic_id)
        WHERE now.followers <> coalesce(before.followers, 0)
    ), judged AS (
        -- Sampling moves follows between topics, but cannot make or lose one. So a change counts
        -- only as far as the account's followers changed too, and beyond the topic's own growth.
        SELECT compared.*, way, least(
            way * (credited - was_credited),
            way * (credited - was_credited * coalesce(growth, 1)),
            way * (followers - previous_followers)
        ) / sqrt(credited + was_credited + 1) AS strength
        FROM compared, sign(coalesce(previous_rank, 1e9) - coalesce(rank, 1e9)) AS way
    )
    INSERT INTO history.movers (
        run_id, topic_id, account_id, strength,
        previous_rank, previous_topic_followers, previous_followers
    )
    SELECT run, topic_id, account_id, way * strength, previous_rank, was_credited, previous_followers
    FROM judged WHERE strength >= 2
$$;

COMMENT ON FUNCTION published.record_movers IS
'Stores the changes of rank, in or out of a topic''s top 200, that gained or lost follows account for.';
