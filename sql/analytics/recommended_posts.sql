CREATE OR REPLACE VIEW analytics.recommended_posts AS
SELECT
    choices.reader_id AS account_id,
    choices.reader_handle AS handle,
    -- Counted here, so that an erasure leaves no gap.
    row_number() OVER (
        PARTITION BY choices.reader_id, choices.reader_handle ORDER BY choices.place
    )::integer AS rank,
    posts.post_id,
    posts.author_id,
    posts.author_handle,
    posts.text,
    posts.created_at,
    choices.score,
    concat_ws(
        '; ',
        CASE
            WHEN reposts = 1 THEN format('has reposted %s once', names.author)
            WHEN reposts > 1 THEN format('has reposted %s %s times', names.author, reposts)
            WHEN exchanges > 0 THEN format('has answered, quoted or mentioned %s', names.author)
            WHEN is_followed THEN format('follows %s', names.author)
        END,
        CASE
            WHEN has_via_reposted THEN format('listens to %s, who reposted this', names.via)
            WHEN via_id IS NOT NULL AND reposts = 0
                THEN format('reposts %s, who reposts %s', names.via, names.author)
        END,
        CASE WHEN is_named THEN 'is named in it' END
    ) AS reason,
    topic_names.topic_id,
    topic_names.label
FROM recommended.choices
JOIN recommended.posts USING (post)
LEFT JOIN catalog.topic_names
    ON topic_names.run_id = (SELECT run_id FROM recommended.edition)
    AND topic_names.topic_number = posts.topic_number
CROSS JOIN LATERAL (
    SELECT
        coalesce('@' || ltrim(posts.author_handle, '@'), posts.author_id) AS author,
        coalesce('@' || ltrim(choices.via_handle, '@'), choices.via_id) AS via
) AS names;

COMMENT ON VIEW analytics.recommended_posts IS
'The recent posts that each recently active account is likeliest to repost. Empty if the corpus has no reposts.';
COMMENT ON COLUMN analytics.recommended_posts.account_id IS 'The reader, to whom the post is recommended.';
COMMENT ON COLUMN analytics.recommended_posts.handle IS 'The reader''s handle.';
COMMENT ON COLUMN analytics.recommended_posts.rank IS '1 is the reader''s best post.';
COMMENT ON COLUMN analytics.recommended_posts.post_id IS 'The id that the source gave the post, if any.';
COMMENT ON COLUMN analytics.recommended_posts.author_id IS 'Who wrote the post.';
COMMENT ON COLUMN analytics.recommended_posts.author_handle IS 'The author''s handle.';
COMMENT ON COLUMN analytics.recommended_posts.text IS 'The post''s text.';
COMMENT ON COLUMN analytics.recommended_posts.created_at IS 'When it was written. NULL if it is known only from reposts.';
COMMENT ON COLUMN analytics.recommended_posts.score IS 'The estimated chance that the reader will yet repost it.';
COMMENT ON COLUMN analytics.recommended_posts.reason IS 'What links the reader to the post, in words.';
COMMENT ON COLUMN analytics.recommended_posts.topic_id IS 'The post''s main topic. NULL if the model knows none of its words.';
COMMENT ON COLUMN analytics.recommended_posts.label IS 'The topic''s name.';
