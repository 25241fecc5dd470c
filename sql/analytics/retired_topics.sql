CREATE OR REPLACE VIEW analytics.retired_topics AS
WITH latest AS (
    SELECT DISTINCT ON (topic_id) *
    FROM catalog.topic_names JOIN published.lineage USING (run_id)
    ORDER BY topic_id, age
)

SELECT
    topic_id,
    label,
    has_name AS is_named,
    (SELECT published_at FROM catalog.runs WHERE run_id = since_run_id) AS since,
    published_at AS last_seen_at,
    run_id AS last_run_id
FROM latest
WHERE age > (SELECT min(age) FROM published.lineage WHERE NOT is_trial);

COMMENT ON VIEW analytics.retired_topics IS
'Topics that earlier runs had and this one lacks. One that comes back gets its id and name again. A trial retires none.';
COMMENT ON COLUMN analytics.retired_topics.topic_id IS 'The topic.';
COMMENT ON COLUMN analytics.retired_topics.label IS 'The topic''s name.';
COMMENT ON COLUMN analytics.retired_topics.is_named IS 'Whether someone set the label with `followlens label`.';
COMMENT ON COLUMN analytics.retired_topics.since IS 'When the first of its unbroken series of runs was published.';
COMMENT ON COLUMN analytics.retired_topics.last_seen_at IS 'When its last run was published.';
COMMENT ON COLUMN analytics.retired_topics.last_run_id IS 'The last run that had it.';
