CREATE OR REPLACE VIEW analytics.rank_history AS
SELECT
    ranks.run_id,
    lineage.published_at,
    lineage.data_through,
    ranks.topic_id,
    topic_names.label,
    ranks.rank,
    ranks.account_id,
    ranks.handle,
    ranks.influence,
    ranks.topic_followers,
    ranks.followers
FROM history.ranks
JOIN published.lineage USING (run_id)
JOIN catalog.topic_names USING (run_id, topic_id);

COMMENT ON VIEW analytics.rank_history IS
'Each topic''s top 100 in the last 7 runs, and in the last run of each of 14 days, 13 weeks and 24 months. Runs that were rolled back, and earlier trials, are left out.';
COMMENT ON COLUMN analytics.rank_history.run_id IS 'The run.';
COMMENT ON COLUMN analytics.rank_history.published_at IS 'When the run was published.';
COMMENT ON COLUMN analytics.rank_history.data_through IS 'The time of the run''s newest post.';
COMMENT ON COLUMN analytics.rank_history.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.rank_history.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.rank_history.rank IS 'Its rank in that run. Small changes are sampling noise.';
COMMENT ON COLUMN analytics.rank_history.account_id IS 'The id that the source gave the account.';
COMMENT ON COLUMN analytics.rank_history.handle IS 'Its handle at the time.';
COMMENT ON COLUMN analytics.rank_history.influence IS 'As in topic_influencers (sigma).';
COMMENT ON COLUMN analytics.rank_history.topic_followers IS 'Its follows that were credited to the topic.';
COMMENT ON COLUMN analytics.rank_history.followers IS 'Its followers in that run''s corpus.';
