CREATE OR REPLACE FUNCTION published.sum_lists(
    run integer, list_name text, keys integer[], key_weights double precision[]
)
RETURNS TABLE (account integer, score double precision, key integer, count integer)
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT account, score, keys[strongest >> 31 & 127], (strongest & 2147483647)::integer
    FROM (
        -- The part, its list and its count share one number, whose maximum is far cheaper than a row's.
        SELECT account, sum(part) AS score,
            max((part * 1e6::float8)::bigint << 38 | (place << 31) | count) AS strongest
        FROM (
            SELECT place, unnest(accounts) AS account, unnest(counts) AS count,
                asked.weight * unnest(weights) AS part
            FROM unnest(keys, key_weights) WITH ORDINALITY AS asked (key, weight, place), LATERAL (
                SELECT * FROM published.lists
                WHERE run_id = run AND key = asked.key AND method = list_name LIMIT 1
            ) AS list
        ) AS parts
        GROUP BY account
    ) AS sums;
END $$;

COMMENT ON FUNCTION published.sum_lists IS
'Adds up at most 127 of a method''s lists, with the key and the count of each account''s largest part. May include erased accounts.';
