CREATE OR REPLACE FUNCTION published.record_ranks(run integer)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO history.ranks
        (run_id, topic_id, rank, account_id, handle, influence, topic_followers, followers)
    SELECT run, topics.topic_id, rank, account_id, handle, influence, topic_followers, followers
    FROM published.topics, LATERAL (
        SELECT * FROM published.influence
        WHERE run_id = run AND topic_id = topics.topic_id ORDER BY rank LIMIT 100
    ) AS head
    JOIN published.accounts USING (run_id, account)
    WHERE topics.run_id = run
$$;

COMMENT ON FUNCTION published.record_ranks IS 'Adds each topic''s top 100 to the history.';
