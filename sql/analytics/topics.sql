CREATE OR REPLACE VIEW analytics.topics AS
SELECT
    topics.topic_id,
    topic_names.label,
    (
        SELECT string_agg(word, ', ' ORDER BY rank)
        FROM published.topic_words
        WHERE run_id = topics.run_id AND topic_id = topics.topic_id AND rank <= 10
    ) AS top_words,
    topics.word_share,
    topics.link_share,
    coalesce(topic_names.since_run_id = topics.run_id AND runs.previous_run_id IS NOT NULL, false) AS is_new,
    topic_names.has_name AS is_named,
    (SELECT published_at FROM catalog.runs WHERE run_id = topic_names.since_run_id) AS since
FROM published.topics
JOIN catalog.topic_names USING (run_id, topic_id)
LEFT JOIN history.runs USING (run_id)
WHERE topics.run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.topics IS
'One row for each topic.';
COMMENT ON COLUMN analytics.topics.topic_id IS 'The topic. It keeps its id from run to run, and no other topic ever gets that id.';
COMMENT ON COLUMN analytics.topics.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.topics.top_words IS 'Its ten likeliest words.';
COMMENT ON COLUMN analytics.topics.word_share IS 'Its share of all words.';
COMMENT ON COLUMN analytics.topics.link_share IS 'Its share of the follows that are credited to a topic.';
COMMENT ON COLUMN analytics.topics.is_new IS 'Whether the previous run lacked it. False in the first run.';
COMMENT ON COLUMN analytics.topics.is_named IS 'Whether someone set the label with `followlens label`.';
COMMENT ON COLUMN analytics.topics.since IS 'When the first of its unbroken series of runs was published.';
