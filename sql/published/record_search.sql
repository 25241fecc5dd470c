CREATE OR REPLACE FUNCTION published.record_search(search integer)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO history.results (search_id, run_id, place, account_id, handle, score, supporters)
    SELECT search, published.run_id(), rank, account_id, handle, score, supporters
    FROM history.searches, analytics.search_influencers(
        query, 200 + (SELECT count(*) FROM history.left_out WHERE search_id = search)::integer, method
    )
    WHERE search_id = search AND NOT EXISTS (
        SELECT FROM history.results WHERE search_id = search AND run_id = (SELECT published.run_id())
    )
    ON CONFLICT DO NOTHING
$$;

COMMENT ON FUNCTION published.record_search IS
'Adds a saved search''s result in the shown run to the history, unless it is there.';
