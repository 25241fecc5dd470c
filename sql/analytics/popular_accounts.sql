CREATE OR REPLACE VIEW analytics.popular_accounts AS
SELECT
    popularity.rank,
    accounts.account_id,
    accounts.handle,
    popularity.popularity,
    accounts.followers,
    accounts.name,
    accounts.bio,
    accounts.profile_url,
    accounts.follower_count,
    accounts.last_post_at,
    accounts.is_bot
FROM published.popularity
JOIN published.accounts USING (run_id, account)
WHERE popularity.run_id = (SELECT published.run_id());

COMMENT ON VIEW analytics.popular_accounts IS
'Whom people follow whatever their topics: up to 100,000 accounts with at least 0.2 such follows.';
COMMENT ON COLUMN analytics.popular_accounts.rank IS '1 is the most popular account. Ties go by account_id.';
COMMENT ON COLUMN analytics.popular_accounts.popularity IS 'The chance that a follow made for no topic goes to this account (pi).';
COMMENT ON COLUMN analytics.popular_accounts.account_id IS 'The id that the source gave the account.';
COMMENT ON COLUMN analytics.popular_accounts.handle IS 'The account''s handle, which can change.';
COMMENT ON COLUMN analytics.popular_accounts.name IS 'The display name.';
COMMENT ON COLUMN analytics.popular_accounts.bio IS 'The profile text.';
COMMENT ON COLUMN analytics.popular_accounts.profile_url IS 'The profile on the network.';
COMMENT ON COLUMN analytics.popular_accounts.follower_count IS 'Followers according to the network.';
COMMENT ON COLUMN analytics.popular_accounts.followers IS 'Followers in this corpus.';
COMMENT ON COLUMN analytics.popular_accounts.last_post_at IS 'When its newest post in the corpus was written.';
COMMENT ON COLUMN analytics.popular_accounts.is_bot IS 'Whether it declares itself automated.';
