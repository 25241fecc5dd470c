CREATE OR REPLACE VIEW analytics.topic_posts AS
SELECT
    posts.topic_id,
    topic_names.label,
    row_number() OVER (PARTITION BY posts.topic_id ORDER BY posts.place)::integer AS rank,
    posts.post_id,
    posts.account_id,
    accounts.handle,
    posts.text,
    posts.created_at,
    posts.topic_share
FROM published.topic_posts AS posts
JOIN catalog.topic_names USING (run_id, topic_id)
JOIN published.accounts USING (run_id, account_id)
WHERE posts.run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.topic_posts IS
'Up to 10 recent posts that are typical of each topic, each by another author. Reposts, replies and posts that mention an account are not chosen.';
COMMENT ON COLUMN analytics.topic_posts.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.topic_posts.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.topic_posts.rank IS '1 is the most typical post.';
COMMENT ON COLUMN analytics.topic_posts.post_id IS 'The id that the source gave the post, if any.';
COMMENT ON COLUMN analytics.topic_posts.account_id IS 'The author.';
COMMENT ON COLUMN analytics.topic_posts.handle IS 'The author''s handle.';
COMMENT ON COLUMN analytics.topic_posts.text IS 'The post''s text.';
COMMENT ON COLUMN analytics.topic_posts.created_at IS 'When it was written.';
COMMENT ON COLUMN analytics.topic_posts.topic_share IS 'The share of its words that are credited to the topic.';
