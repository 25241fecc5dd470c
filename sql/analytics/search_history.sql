CREATE OR REPLACE VIEW analytics.search_history AS
WITH ranked AS (
    SELECT
        searches.search_name,
        results.*,
        row_number() OVER (PARTITION BY search_name, run_id ORDER BY place)::integer AS rank
    FROM history.searches JOIN history.results USING (search_id)
    WHERE NOT EXISTS (
        SELECT FROM history.left_out
        WHERE search_id = results.search_id AND account_id = results.account_id
    ) AND NOT EXISTS (
        SELECT FROM catalog.erasures WHERE kind = 'account' AND id = results.account_id
    )
)

SELECT
    ranked.search_name,
    ranked.run_id,
    lineage.published_at,
    lineage.data_through,
    ranked.rank,
    ranked.account_id,
    coalesce(accounts.handle, ranked.handle) AS handle,
    ranked.score,
    ranked.supporters,
    accounts.followers,
    accounts.name,
    accounts.bio,
    accounts.profile_url,
    accounts.follower_count,
    accounts.last_post_at,
    accounts.is_bot
FROM ranked
JOIN published.lineage USING (run_id)
LEFT JOIN published.accounts
    ON accounts.run_id = (SELECT published.run_id()) AND accounts.account_id = ranked.account_id
WHERE ranked.rank <= 200;

COMMENT ON VIEW analytics.search_history IS
'The top 200 of each saved search, in the same runs as rank_history. The profile is the newest, and NULL for an account that has left the corpus.';
COMMENT ON COLUMN analytics.search_history.search_name IS 'The name that the search was saved under.';
COMMENT ON COLUMN analytics.search_history.run_id IS 'The run.';
COMMENT ON COLUMN analytics.search_history.published_at IS 'When the run was published.';
COMMENT ON COLUMN analytics.search_history.data_through IS 'The time of the run''s newest post.';
COMMENT ON COLUMN analytics.search_history.rank IS 'Its rank in that run, among the accounts that are not left out.';
COMMENT ON COLUMN analytics.search_history.account_id IS 'The id that the source gave the account.';
COMMENT ON COLUMN analytics.search_history.handle IS 'The account''s handle, which can change.';
COMMENT ON COLUMN analytics.search_history.score IS 'As in search_influencers.';
COMMENT ON COLUMN analytics.search_history.supporters IS 'The accounts whose follows backed the row.';
COMMENT ON COLUMN analytics.search_history.followers IS 'Followers in this corpus.';
COMMENT ON COLUMN analytics.search_history.name IS 'The display name.';
COMMENT ON COLUMN analytics.search_history.bio IS 'The profile text.';
COMMENT ON COLUMN analytics.search_history.profile_url IS 'The profile on the network.';
COMMENT ON COLUMN analytics.search_history.follower_count IS 'Followers according to the network.';
COMMENT ON COLUMN analytics.search_history.last_post_at IS 'When its newest post in the corpus was written.';
COMMENT ON COLUMN analytics.search_history.is_bot IS 'Whether it declares itself automated.';
