CREATE OR REPLACE VIEW analytics.pair_influence AS
SELECT
    pairs.author_id,
    pairs.author_handle,
    pairs.reader_id,
    pairs.reader_handle,
    topic_names.topic_id,
    topic_names.label,
    pairs.influence,
    pairs.reposts,
    pairs.passed_over
FROM recommended.pairs
JOIN catalog.topic_names USING (topic_number)
WHERE topic_names.run_id = (SELECT run_id FROM recommended.edition);

COMMENT ON VIEW analytics.pair_influence IS
'Who sways whom, on what. For each reader of recommended_posts: up to 100 (author, topic) pairs that it reposts, and the 10 that it passes over most.';
COMMENT ON COLUMN analytics.pair_influence.author_id IS 'The account that sways.';
COMMENT ON COLUMN analytics.pair_influence.author_handle IS 'Its handle.';
COMMENT ON COLUMN analytics.pair_influence.reader_id IS 'The account that is swayed.';
COMMENT ON COLUMN analytics.pair_influence.reader_handle IS 'Its handle.';
COMMENT ON COLUMN analytics.pair_influence.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.pair_influence.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.pair_influence.influence IS 'From -1, always passed over, to 1, always reposted. One repost offsets 50 posts passed over, and other topics count a fifth.';
COMMENT ON COLUMN analytics.pair_influence.reposts IS 'The reader''s reposts of the author in this topic.';
COMMENT ON COLUMN analytics.pair_influence.passed_over IS 'The author''s other posts in this topic, within the time that the reader''s timeline covers.';
