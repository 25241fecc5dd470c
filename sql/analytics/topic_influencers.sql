CREATE OR REPLACE VIEW analytics.topic_influencers AS
SELECT
    influence.topic_id,
    topic_names.label,
    influence.rank,
    accounts.account_id,
    accounts.handle,
    influence.influence,
    influence.topic_followers,
    accounts.followers,
    accounts.name,
    accounts.bio,
    accounts.profile_url,
    accounts.follower_count,
    accounts.last_post_at,
    accounts.is_bot
FROM published.influence
JOIN published.accounts USING (run_id, account)
JOIN catalog.topic_names USING (run_id, topic_id)
WHERE influence.run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.topic_influencers IS
'Whom people follow for each topic: up to 20,000 accounts with at least 0.2 follows credited to it.';
COMMENT ON COLUMN analytics.topic_influencers.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.topic_influencers.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.topic_influencers.rank IS '1 is the topic''s most influential account. Ties go by account_id.';
COMMENT ON COLUMN analytics.topic_influencers.influence IS 'The chance that a follow made for this topic goes to this account (sigma).';
COMMENT ON COLUMN analytics.topic_influencers.topic_followers IS 'Its follows that are credited to the topic, averaged over sweeps.';
COMMENT ON COLUMN analytics.topic_influencers.account_id IS 'The id that the source gave the account.';
COMMENT ON COLUMN analytics.topic_influencers.handle IS 'The account''s handle, which can change.';
COMMENT ON COLUMN analytics.topic_influencers.name IS 'The display name.';
COMMENT ON COLUMN analytics.topic_influencers.bio IS 'The profile text.';
COMMENT ON COLUMN analytics.topic_influencers.profile_url IS 'The profile on the network.';
COMMENT ON COLUMN analytics.topic_influencers.follower_count IS 'Followers according to the network.';
COMMENT ON COLUMN analytics.topic_influencers.followers IS 'Followers in this corpus.';
COMMENT ON COLUMN analytics.topic_influencers.last_post_at IS 'When its newest post in the corpus was written.';
COMMENT ON COLUMN analytics.topic_influencers.is_bot IS 'Whether it declares itself automated.';
