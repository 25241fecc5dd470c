CREATE OR REPLACE FUNCTION analytics.query_terms(query text)
RETURNS TABLE (word text, is_known boolean)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 3 SET search_path = pg_catalog, pg_temp AS $$
    SELECT word, is_known FROM published.match_terms(published.run_id(), query)
$$;

COMMENT ON FUNCTION analytics.query_terms IS
'How a query is read: each word, folded as the corpus was, and whether the model knows it. Stop words are left out.';
