CREATE OR REPLACE VIEW analytics.accounts AS
SELECT
    account_id,
    handle,
    name,
    followers,
    following,
    content_share,
    post_count,
    token_count,
    bio,
    profile_url,
    follower_count,
    last_post_at,
    is_bot
FROM published.accounts
WHERE run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.accounts IS
'One row for each account in the corpus.';
COMMENT ON COLUMN analytics.accounts.account_id IS 'The id that the source gave the account.';
COMMENT ON COLUMN analytics.accounts.handle IS 'The account''s handle, which can change.';
COMMENT ON COLUMN analytics.accounts.name IS 'The display name.';
COMMENT ON COLUMN analytics.accounts.bio IS 'The profile text.';
COMMENT ON COLUMN analytics.accounts.profile_url IS 'The profile on the network.';
COMMENT ON COLUMN analytics.accounts.follower_count IS 'Followers according to the network.';
COMMENT ON COLUMN analytics.accounts.followers IS 'Followers in this corpus.';
COMMENT ON COLUMN analytics.accounts.last_post_at IS 'When its newest post in the corpus was written.';
COMMENT ON COLUMN analytics.accounts.is_bot IS 'Whether it declares itself automated.';
COMMENT ON COLUMN analytics.accounts.following IS 'Accounts that it follows in this corpus.';
COMMENT ON COLUMN analytics.accounts.content_share IS 'The share of its follows that are made for a topic (mu). NULL if it follows nobody.';
COMMENT ON COLUMN analytics.accounts.post_count IS 'Its posts in the corpus.';
COMMENT ON COLUMN analytics.accounts.token_count IS 'Its words that the model saw.';
