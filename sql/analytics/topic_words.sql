CREATE OR REPLACE VIEW analytics.topic_words AS
SELECT topic_id, rank, word, probability
FROM published.topic_words
WHERE run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.topic_words IS
'The likeliest words of each topic, up to 1,000.';
COMMENT ON COLUMN analytics.topic_words.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.topic_words.rank IS '1 is the topic''s likeliest word.';
COMMENT ON COLUMN analytics.topic_words.word IS 'The term, in lower case.';
COMMENT ON COLUMN analytics.topic_words.probability IS 'The chance that a word of this topic is this one (phi).';
