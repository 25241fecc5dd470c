CREATE OR REPLACE VIEW analytics.run_trace AS
SELECT
    run_id,
    (point ->> 0)::integer AS sweep,
    (point ->> 1)::double precision AS log_likelihood
FROM history.runs, jsonb_array_elements(trace) AS point;

COMMENT ON VIEW analytics.run_trace IS
'How the fit of each run that was ever loaded rose while it trained.';
COMMENT ON COLUMN analytics.run_trace.run_id IS 'The run.';
COMMENT ON COLUMN analytics.run_trace.sweep IS 'The Gibbs sweeps done so far.';
COMMENT ON COLUMN analytics.run_trace.log_likelihood IS 'The log joint for each word or follow. Higher is better.';
