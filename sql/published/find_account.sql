CREATE OR REPLACE FUNCTION published.find_account(run integer, asked text)
RETURNS published.accounts LANGUAGE plpgsql STABLE AS $$
DECLARE
    matches published.accounts[] := array(
        SELECT accounts FROM published.accounts WHERE run_id = run AND account_id = asked
    );
BEGIN
    IF cardinality(matches) = 0 THEN
        matches := array(
            SELECT accounts FROM published.accounts
            WHERE run_id = run AND lower(ltrim(handle, '@')) = lower(ltrim(btrim(asked), '@'))
        );
    END IF;
    IF cardinality(matches) = 0 THEN
        RAISE 'No account has the handle or id "%" in this run', asked
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Look it up in analytics.accounts.';
    ELSIF cardinality(matches) > 1 THEN
        RAISE 'Several accounts have the handle "%"', asked
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Give an id from analytics.accounts.';
    END IF;
    RETURN matches[1];
END $$;

COMMENT ON FUNCTION published.find_account IS 'The account with this id, or else this handle.';
