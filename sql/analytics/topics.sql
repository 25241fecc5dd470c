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
    topics.link_share
FROM published.topics
JOIN catalog.topic_names USING (run_id, topic_id)
WHERE topics.run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.topics IS
'One row for each topic.';
COMMENT ON COLUMN analytics.topics.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.topics.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.topics.top_words IS 'Its ten likeliest words.';
COMMENT ON COLUMN analytics.topics.word_share IS 'Its share of all words.';
COMMENT ON COLUMN analytics.topics.link_share IS 'Its share of the follows that are credited to a topic.';
