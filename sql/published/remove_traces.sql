CREATE OR REPLACE FUNCTION published.remove_traces(account_ids text[], post_ids text[])
-- With too little memory to hash a long list of ids, Postgres would scan it for every row.
RETURNS void LANGUAGE plpgsql SET work_mem = '1GB' SET jit = off AS $$
DECLARE
    handles text[] := array(SELECT lower(substr(id, 2)) FROM unnest(account_ids) AS id WHERE id LIKE '@%');
    runs integer[];
    topics integer[];
BEGIN
    -- As in remove_accounts.
    PERFORM pg_advisory_xact_lock(hashtextextended('followlens erasing', 0));
    LOCK TABLE ONLY published.topic_posts IN ROW EXCLUSIVE MODE;
    DELETE FROM published.topic_posts
    WHERE post_id IN (SELECT unnest(post_ids)) OR account_id IN (SELECT unnest(account_ids));
    IF cardinality(account_ids) = 0 THEN
        RETURN;
    END IF;

    DELETE FROM published.audiences USING published.accounts
    WHERE (audiences.run_id, audiences.account) = (accounts.run_id, accounts.account)
        AND account_id = ANY (account_ids);
    DELETE FROM published.signatures WHERE account_id IN (SELECT unnest(account_ids));
    DELETE FROM history.movers WHERE account_id IN (SELECT unnest(account_ids));
    DELETE FROM history.left_out WHERE account_id IN (SELECT unnest(account_ids));
    DELETE FROM history.results
    WHERE account_id IN (SELECT unnest(account_ids))
        OR lower(ltrim(handle, '@')) IN (SELECT unnest(handles));

    WITH deleted AS (
        DELETE FROM history.ranks
        WHERE account_id IN (SELECT unnest(account_ids))
            OR cardinality(handles) > 0 AND lower(ltrim(handle, '@')) IN (SELECT unnest(handles))
        RETURNING run_id, topic_id
    )
    SELECT array_agg(run_id), array_agg(topic_id) INTO runs, topics FROM deleted;
    UPDATE history.ranks AS stored SET rank = closed.rank
    FROM (
        SELECT ctid, row_number() OVER (PARTITION BY run_id, topic_id ORDER BY rank) AS rank
        FROM history.ranks WHERE (run_id, topic_id) IN (SELECT * FROM unnest(runs, topics))
    ) AS closed
    WHERE stored.ctid = closed.ctid AND stored.rank <> closed.rank;
END $$;

COMMENT ON FUNCTION published.remove_traces IS
'Deletes accounts and posts from the history, example posts, audiences and topics'' signatures.';
