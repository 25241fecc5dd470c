CREATE OR REPLACE VIEW analytics.sources AS
WITH attempts AS (
    SELECT network AS source, started_at, finished_at, error, posts, follows
    FROM catalog.crawl_runs
    UNION ALL
    SELECT 'files', started_at, finished_at, error, posts, follows
    FROM catalog.drop_runs
),

judged AS (
    SELECT
        *,
        -- An attempt that was killed leaves no error, and is known by the one that follows it.
        finished_at IS NULL
        AND (error IS NOT NULL OR started_at < max(started_at) OVER same_source) AS is_failure,
        max(finished_at) OVER same_source AS last_success_at
    FROM attempts
    WINDOW same_source AS (PARTITION BY source)
)

SELECT
    source,
    last_success_at,
    max(posts) FILTER (WHERE finished_at = last_success_at) AS posts,
    max(follows) FILTER (WHERE finished_at = last_success_at) AS follows,
    max(started_at) AS last_attempt_at,
    count(*) FILTER (
        WHERE is_failure AND started_at > coalesce(last_success_at, '-infinity')
    ) AS failures,
    max(started_at) FILTER (WHERE is_failure) AS last_failure_at,
    (
        array_agg(coalesce(error, 'Interrupted') ORDER BY started_at DESC) FILTER (WHERE is_failure)
    )[1] AS last_error
FROM judged
GROUP BY source, last_success_at;

COMMENT ON VIEW analytics.sources IS
'Each crawled network, and the drop folder: when it last delivered, and how it last failed.';
COMMENT ON COLUMN analytics.sources.source IS 'bluesky, mastodon, or files for the drop folder.';
COMMENT ON COLUMN analytics.sources.last_success_at IS 'When it last finished without an error.';
COMMENT ON COLUMN analytics.sources.posts IS 'Posts that it delivered then.';
COMMENT ON COLUMN analytics.sources.follows IS 'Follows that it delivered then.';
COMMENT ON COLUMN analytics.sources.last_attempt_at IS 'When its newest attempt began.';
COMMENT ON COLUMN analytics.sources.failures IS 'Failed attempts since its last success.';
COMMENT ON COLUMN analytics.sources.last_failure_at IS 'When its newest failed attempt began.';
COMMENT ON COLUMN analytics.sources.last_error IS 'Why that attempt failed.';
