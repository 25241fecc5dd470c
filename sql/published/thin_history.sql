CREATE OR REPLACE FUNCTION published.thin_history()
RETURNS void LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    loaded integer[] := array(SELECT run_id FROM catalog.runs WHERE is_loaded);
    -- Periods without a run do not count, so a pause loses nothing.
    kept integer[] := loaded || array(SELECT run_id FROM published.lineage WHERE age < 7) || array(
        SELECT latest.run_id
        FROM (VALUES ('day', 14), ('week', 13), ('month', 24)) AS rule (period, most), LATERAL (
            SELECT DISTINCT ON (date_trunc(period, at)) run_id
            FROM published.lineage, coalesce(published_at, now()) AS at
            ORDER BY date_trunc(period, at) DESC, age LIMIT most
        ) AS latest
    );
BEGIN
    DELETE FROM history.movers WHERE run_id <> ALL (loaded);
    DELETE FROM history.ranks WHERE run_id <> ALL (kept);
    DELETE FROM history.left_out WHERE search_id NOT IN (SELECT search_id FROM history.searches);
    DELETE FROM history.results
    WHERE run_id <> ALL (kept) OR search_id NOT IN (SELECT search_id FROM history.searches)
        -- A search that was saved during an erasure could not see it.
        OR EXISTS (SELECT FROM catalog.erasures WHERE kind = 'account' AND id = account_id);
    -- A topic's last row stays, for its label.
    DELETE FROM catalog.topic_names AS old
    USING (
        SELECT topic_id, max(run_id) AS run_id
        FROM catalog.topic_names JOIN published.lineage USING (run_id)
        WHERE NOT is_trial GROUP BY topic_id
    ) AS latest
    WHERE old.topic_id = latest.topic_id AND old.run_id < latest.run_id AND old.run_id <> ALL (kept)
        AND old.run_id NOT IN (SELECT run_id FROM recommended.edition);
END $$;

COMMENT ON FUNCTION published.thin_history IS
'Keeps the history of the last 7 runs, and of the last run in each of 14 days, 13 weeks and 24 months.';
