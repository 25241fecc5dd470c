"""What lasts from night to night. Both parts run the whole pipeline, in a temporary home.

`second FOLDER` holds back the newest 2% of a data set's posts for a second night, on which one
account also gains followers. The folder has posts.csv.gz, follows.csv.gz and accounts.csv.gz.
`month` runs 30 simulated nights. Each night 2% of the accounts leave and as many join, and a new
subject appears on night 10.
"""

import argparse
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from polars import col

from followlens.catalog.erasures import erase_accounts
from followlens.local.postgres import PrivatePostgres, open_database
from followlens.pipeline.ingest import import_paths
from followlens.pipeline.nightly import model_and_publish
from followlens.pipeline.upkeep import tidy_lake, tidy_runs
from followlens.settings import Settings
from followlens.simulate import names
from followlens.simulate.records import records
from followlens.simulate.world import Shape, World

ACTIVE, CHURN, NIGHTS, PLANTED_ON = 1000, 20, 30, 10
SUBJECT = 9  # the simulated topic that is held back
NEW_FOLLOWERS = 40


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings.model_construct(home=Path(folder), engine="threads")  # all defaults
        try:
            with open_database(settings) as database:
                yield settings, database
        finally:
            PrivatePostgres(settings).stop()


def night(settings, **tables):
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            if len(table):
                table.write_csv(f"{folder}/{name}.csv")
        import_paths(settings, [Path(folder)])
    return model_and_publish(settings)


def snapshot(database):
    """Each topic's label and top 20."""
    rows = database.query("""
        SELECT topic_id, label, array(
            SELECT account_id FROM analytics.topic_influencers
            WHERE topic_id = topics.topic_id AND rank <= 20
        ) FROM analytics.topics
    """)
    return {topic: (label, set(top)) for topic, label, top in rows}


def compare(title, database, before):
    after = snapshot(database)
    kept = before.keys() & after.keys()
    labelled = sum(before[topic][0] == after[topic][0] for topic in kept)
    # A topic that was lost counts as no overlap.
    overlaps = [
        len(top & after[topic][1]) / len(top) if topic in kept else 0
        for topic, (_, top) in before.items()
        if top
    ]
    ((movers,),) = database.query("SELECT count(*) FROM analytics.influencer_movers")
    print(
        f"{title}: of {len(before)} topics {len(kept)} keep their id, and {labelled} their label "
        f"too. Top 20 overlap {np.mean(overlaps):.1%}. Movers: {movers}."
    )


def plant_riser(database, follows):
    """Follows for the largest topic's 100th account, from those who care most about the topic."""
    ((topic, riser),) = database.query("""
        SELECT topic_id, account_id FROM analytics.topic_influencers WHERE rank = 100
        AND topic_id = (SELECT topic_id FROM analytics.topics ORDER BY link_share DESC LIMIT 1)
    """)
    fans = database.query(
        "SELECT account_id FROM analytics.account_topics"
        " WHERE topic_id = %s AND interest IS NOT NULL AND account_id <> ALL (%s)"
        " ORDER BY interest DESC LIMIT %s",
        [topic, [riser, *follows.filter(followee_id=riser)["follower_id"]], NEW_FOLLOWERS],
    )
    return riser, pl.DataFrame({"follower_id": [fan for (fan,) in fans], "followee_id": riser})


def second_night(folder):
    posts, follows, accounts = (
        pl.read_csv(folder / f"{name}.csv.gz", infer_schema=False)
        for name in ("posts", "follows", "accounts")
    )
    posts, new = posts.sort("created_at", maintain_order=True), len(posts) // 50
    with scratch_home() as (settings, database):
        night(settings, posts=posts.head(-new), follows=follows, accounts=accounts)
        before = snapshot(database)
        riser, gained = plant_riser(database, follows)
        night(settings, posts=posts.tail(new), follows=gained)
        compare("Second night", database, before)
        moves = database.query(
            "SELECT previous_rank, rank FROM analytics.influencer_movers WHERE account_id = %s",
            [riser],
        )
        print("The planted riser:", ", ".join(f"from {a} to {b}" for a, b in moves) or "missed")
        before = snapshot(database)
        model_and_publish(settings, fresh=True)
        compare("Then a fresh start", database, before)


def arrivals(world):
    """The world's records, each with the night on which it arrives."""
    pieces = list(records(world))
    accounts, posts, follows = (
        pl.DataFrame(pa.concat_tables(table for own, table in pieces if own == kind))
        for kind in ("account", "post", "follow")
    )

    def joins(column):
        number = col(column).cast(pl.Int64) - int(names.account_id(0))
        return ((number - ACTIVE) // CHURN + 2).clip(1)

    experts = [names.account_id(n) for n in world.influencers(SUBJECT, world.shape.accounts)]
    on_subject = col("text").str.contains(rf"\b({'|'.join(names.THEMES[SUBJECT].split())})\b")
    for_subject = col("followee_id").is_in(experts)
    return {
        "accounts": accounts.with_columns(night=joins("account_id")),
        "posts": posts.with_columns(
            night=pl.max_horizontal(joins("account_id"), on_subject * PLANTED_ON)
        ),
        "follows": follows.with_columns(
            night=pl.max_horizontal(
                joins("follower_id"), joins("followee_id"), for_subject * PLANTED_ON
            )
        ),
    }


def subject_topic(database):
    """The largest topic with at least 8 of the subject's words among its top 10."""
    return database.query(
        "SELECT topic_id, label FROM analytics.topics JOIN analytics.topic_words USING (topic_id)"
        " WHERE rank <= 10 AND word = ANY (%s) GROUP BY topic_id, label, word_share"
        " HAVING count(*) >= 8 ORDER BY word_share DESC LIMIT 1",
        [names.THEMES[SUBJECT].split()],
    )


def recall(database, world, present):
    """Of each planted topic's 20 best accounts, the share that a search for its words finds."""
    found = []
    for topic in range(world.shape.topics):
        best = [names.account_id(n) for n in world.influencers(topic, 1000) if n in present][:20]
        rows = database.query(
            "SELECT FROM analytics.search_influencers(%s, 20, 'flda') WHERE account_id = ANY (%s)",
            [" ".join(names.THEMES[topic].split()[:3]), best],
        )
        found.append(len(rows) / len(best))
    return np.mean(found)


def let_a_day_pass(database):
    database.execute(
        "UPDATE catalog.runs SET published_at = published_at - interval '1 day';"
        "UPDATE catalog.erasures SET erased_at = erased_at - interval '1 day'"
    )
    with database.session() as cursor:
        cursor.execute("VACUUM")  # as autovacuum would have


def month():
    world = World(Shape(accounts=ACTIVE + CHURN * (NIGHTS - 1)))
    tables = arrivals(world)
    print("night  seconds  files MB  database MB  new topics  movers  the subject's topic")
    with scratch_home() as (settings, database):
        for number in range(1, NIGHTS + 1):
            first = CHURN * (number - 1)
            gone = map(names.account_id, range(max(0, first - CHURN), first))
            start = time.perf_counter()
            erase_accounts(database, gone, "deleted")
            tonight = {name: t.filter(night=number).drop("night") for name, t in tables.items()}
            warm = night(settings, **tonight)
            tidy_runs(settings)
            tidy_lake(settings)
            seconds = time.perf_counter() - start
            let_a_day_pass(database)
            files = sum(p.stat().st_size for p in Path(settings.storage_uri).rglob("*.*"))
            ((size, new, movers),) = database.query(
                "SELECT pg_database_size(current_database()),"
                " (SELECT count(*) FROM analytics.topics WHERE is_new) AS new,"
                " (SELECT count(*) FROM analytics.influencer_movers) AS movers"
            )
            subject = "".join(f"{key}: {label}" for key, label in subject_topic(database))
            print(
                f"{number:5}{seconds:9.1f}{files / 1e6:10.2f}{size / 1e6:13.1f}{new:12}{movers:8}"
                f"  {subject}",
                flush=True,
            )
        present, before = range(first, first + ACTIVE), snapshot(database)
        results = [("Night 30", warm, recall(database, world, present))]
        cold = model_and_publish(settings, fresh=True)
        results.append(("A cold run", cold, recall(database, world, present)))
        for title, run, found in results:
            print(f"{title}: log-likelihood {run.log_likelihood:.4f}, finds {found:.1%} of top 20s")
        compare("The cold run", database, before)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("second").add_argument("folder", type=Path)
    parts.add_parser("month")
    arguments = parser.parse_args()
    if arguments.part == "month":
        month()
    else:
        second_night(arguments.folder)


if __name__ == "__main__":
    main()
