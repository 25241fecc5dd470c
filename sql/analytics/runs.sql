CREATE OR REPLACE VIEW analytics.runs AS
SELECT
    run_id,
    status,
    run_id IS NOT DISTINCT FROM (SELECT published.current_run_id()) AS is_current,
    topics,
    sweeps,
    seed,
    token_count,
    link_count,
    log_likelihood,
    content_share,
    engine,
    published_at,
    data_through,
    reason,
    is_trial,
    is_loaded,
    account_count,
    term_count,
    warm_start,
    started_at,
    trained_at
FROM catalog.runs;

COMMENT ON VIEW analytics.runs IS
'Every training run, published or not.';
COMMENT ON COLUMN analytics.runs.run_id IS 'The run.';
COMMENT ON COLUMN analytics.runs.status IS 'training, trained, failed, refused or published.';
COMMENT ON COLUMN analytics.runs.is_current IS 'Whether analysts see this run.';
COMMENT ON COLUMN analytics.runs.topics IS 'The number of topics.';
COMMENT ON COLUMN analytics.runs.sweeps IS 'The number of Gibbs sweeps.';
COMMENT ON COLUMN analytics.runs.seed IS 'The random seed.';
COMMENT ON COLUMN analytics.runs.token_count IS 'Words in its corpus.';
COMMENT ON COLUMN analytics.runs.link_count IS 'Follows in its corpus.';
COMMENT ON COLUMN analytics.runs.log_likelihood IS 'The log joint for each word or follow, at the end. Higher is better.';
COMMENT ON COLUMN analytics.runs.content_share IS 'The share of all follows that are credited to a topic.';
COMMENT ON COLUMN analytics.runs.engine IS 'How the sweeps ran: threads or spark.';
COMMENT ON COLUMN analytics.runs.published_at IS 'When it was published.';
COMMENT ON COLUMN analytics.runs.data_through IS 'The time of its newest post.';
COMMENT ON COLUMN analytics.runs.reason IS 'Why it failed or was refused.';
COMMENT ON COLUMN analytics.runs.is_trial IS 'Whether it was an experiment with other settings.';
COMMENT ON COLUMN analytics.runs.is_loaded IS 'Whether its tables are in Postgres, so that a session can query it.';
COMMENT ON COLUMN analytics.runs.account_count IS 'Accounts in its corpus.';
COMMENT ON COLUMN analytics.runs.term_count IS 'Terms in its vocabulary.';
COMMENT ON COLUMN analytics.runs.warm_start IS 'The run that it started from.';
COMMENT ON COLUMN analytics.runs.started_at IS 'When training began.';
COMMENT ON COLUMN analytics.runs.trained_at IS 'When training ended.';
