CREATE OR REPLACE FUNCTION published.sum_lists(
    run integer, list_name text, keys integer[], key_weights double precision[]
)
RETURNS TABLE (account integer, score double precision, key integer, count integer)
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT account, score, strongest[2]::integer, strongest[3]::integer
    FROM (
        SELECT account, sum(part) AS score, max(ARRAY[part, key, count]) AS strongest
        FROM (
            SELECT list.key, unnest(accounts) AS account, unnest(counts) AS count,
                asked.weight * unnest(weights) AS part
            FROM unnest(keys, key_weights) AS asked (key, weight), LATERAL (
                SELECT * FROM published.lists
                WHERE run_id = run AND key = asked.key AND method = list_name LIMIT 1
            ) AS list
        ) AS parts
        GROUP BY account
    ) AS sums;
END $$;

COMMENT ON FUNCTION published.sum_lists IS
'Adds up a method''s lists, with the key and the count of each account''s largest part. May include erased accounts.';
