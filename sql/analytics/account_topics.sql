CREATE OR REPLACE VIEW analytics.account_topics AS
SELECT
    accounts.account_id,
    interests.topic_id,
    interests.interest,
    interests.influence,
    accounts.handle,
    topic_names.label
FROM published.interests
JOIN published.accounts USING (run_id, account)
JOIN catalog.topic_names USING (run_id, topic_id)
WHERE interests.run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.account_topics IS
'An account''s 20 main interests of at least 0.01, and every topic in which it is ranked.';
COMMENT ON COLUMN analytics.account_topics.account_id IS 'The id that the source gave the account.';
COMMENT ON COLUMN analytics.account_topics.handle IS 'The account''s handle, which can change.';
COMMENT ON COLUMN analytics.account_topics.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.account_topics.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.account_topics.interest IS 'The topic''s share of what the account writes and follows (theta). NULL if it does neither.';
COMMENT ON COLUMN analytics.account_topics.influence IS 'As in topic_influencers (sigma). NULL if it is not ranked there.';
