CREATE OR REPLACE VIEW analytics.methods AS
SELECT method, description, is_available, method = 'blend' AS is_default
FROM published.search_methods((SELECT published.run_id()))
ORDER BY is_default DESC, method;

COMMENT ON VIEW analytics.methods IS
'The ways in which search_influencers and similar_accounts can rank.';
COMMENT ON COLUMN analytics.methods.method IS 'The name to ask for.';
COMMENT ON COLUMN analytics.methods.description IS 'What it ranks by.';
COMMENT ON COLUMN analytics.methods.is_available IS 'Whether this run was trained for it.';
COMMENT ON COLUMN analytics.methods.is_default IS 'Whether it is used when none is named.';
