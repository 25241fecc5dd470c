CREATE OR REPLACE VIEW analytics.influencer_movers AS
SELECT
    movers.topic_id,
    topic_names.label,
    accounts.account_id,
    accounts.handle,
    CASE WHEN movers.strength > 0 THEN 'up' ELSE 'down' END AS direction,
    influence.rank,
    movers.previous_rank,
    coalesce(influence.topic_followers, 0) AS topic_followers,
    movers.previous_topic_followers,
    accounts.followers,
    movers.previous_followers,
    abs(movers.strength) AS strength,
    runs.previous_run_id,
    accounts.name,
    accounts.bio,
    accounts.profile_url,
    accounts.follower_count,
    accounts.last_post_at,
    accounts.is_bot
FROM history.movers
JOIN history.runs USING (run_id)
JOIN catalog.topic_names USING (run_id, topic_id)
JOIN published.accounts USING (run_id, account_id)
LEFT JOIN published.influence USING (run_id, account, topic_id)
WHERE movers.run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.influencer_movers IS
'Accounts that rose or fell in a topic''s top 200 since the previous run, because they gained or lost followers. Changes that sampling could cause are left out.';
COMMENT ON COLUMN analytics.influencer_movers.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.influencer_movers.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.influencer_movers.account_id IS 'The id that the source gave the account.';
COMMENT ON COLUMN analytics.influencer_movers.handle IS 'The account''s handle, which can change.';
COMMENT ON COLUMN analytics.influencer_movers.direction IS 'up or down.';
COMMENT ON COLUMN analytics.influencer_movers.rank IS 'Its rank now. NULL if it is no longer ranked.';
COMMENT ON COLUMN analytics.influencer_movers.previous_rank IS 'Its rank in the previous run. NULL if it was not ranked.';
COMMENT ON COLUMN analytics.influencer_movers.topic_followers IS 'Its follows that are credited to the topic.';
COMMENT ON COLUMN analytics.influencer_movers.previous_topic_followers IS 'The same in the previous run.';
COMMENT ON COLUMN analytics.influencer_movers.followers IS 'Followers in this corpus.';
COMMENT ON COLUMN analytics.influencer_movers.previous_followers IS 'The same in the previous run.';
COMMENT ON COLUMN analytics.influencer_movers.strength IS 'The follows gained or lost for the topic, in standard deviations of such a count. At least 2.';
COMMENT ON COLUMN analytics.influencer_movers.previous_run_id IS 'The run that it is compared with.';
COMMENT ON COLUMN analytics.influencer_movers.name IS 'The display name.';
COMMENT ON COLUMN analytics.influencer_movers.bio IS 'The profile text.';
COMMENT ON COLUMN analytics.influencer_movers.profile_url IS 'The profile on the network.';
COMMENT ON COLUMN analytics.influencer_movers.follower_count IS 'Followers according to the network.';
COMMENT ON COLUMN analytics.influencer_movers.last_post_at IS 'When its newest post in the corpus was written.';
COMMENT ON COLUMN analytics.influencer_movers.is_bot IS 'Whether it declares itself automated.';
