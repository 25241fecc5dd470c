CREATE OR REPLACE VIEW published.lineage AS
WITH RECURSIVE chain AS (
    SELECT run_id, previous_run_id, 0 AS age
    FROM history.runs WHERE run_id = (SELECT published.run_id())
    UNION ALL
    SELECT earlier.run_id, earlier.previous_run_id, chain.age + 1
    FROM chain JOIN history.runs AS earlier ON earlier.run_id = chain.previous_run_id
)

SELECT run_id, chain.previous_run_id, chain.age, runs.published_at, runs.data_through, runs.is_trial
FROM chain JOIN catalog.runs USING (run_id);

COMMENT ON VIEW published.lineage IS
'The run that the views show, at age 0, and those that led to it. Earlier trials and runs that were rolled back are not among them.';
