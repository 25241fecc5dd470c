CREATE OR REPLACE VIEW analytics.saved_searches AS
SELECT
    search_name,
    query,
    method,
    array(
        SELECT account_id FROM history.left_out WHERE search_id = searches.search_id ORDER BY 1
    ) AS left_out,
    saved_by,
    saved_at
FROM history.searches;

COMMENT ON VIEW analytics.saved_searches IS
'The searches that each publish runs. Every analyst sees them all.';
COMMENT ON COLUMN analytics.saved_searches.search_name IS 'The name that the search was saved under.';
COMMENT ON COLUMN analytics.saved_searches.query IS 'The words to search for.';
COMMENT ON COLUMN analytics.saved_searches.method IS 'How to rank. NULL is the default method.';
COMMENT ON COLUMN analytics.saved_searches.left_out IS 'The ids of the accounts to leave out.';
COMMENT ON COLUMN analytics.saved_searches.saved_by IS 'The login that saved it, which can change or drop it.';
COMMENT ON COLUMN analytics.saved_searches.saved_at IS 'When it got this query and method.';
