"""The questions that the commands and the Python client put to the schema `analytics`."""

from collections.abc import Mapping

from followlens.catalog.database import Database, Parameters, Rows
from followlens.errors import FollowlensError

DEFAULT_LIMIT = 20


class Answers:
    """About the current run, or the loaded run `run_id`."""

    def __init__(self, database: Database, run_id: int | None = None) -> None:
        self._database = database
        self._run_id = run_id

    def sql(self, statement: str, parameters: Parameters = None) -> Rows:
        if isinstance(parameters, Mapping):
            parameters = {name: _storable(value) for name, value in parameters.items()}
        elif parameters is not None:
            parameters = [_storable(value) for value in parameters]
        # A plain cursor, since named tuples refuse repeated column names.
        with self._database.transaction() as named, named.connection.cursor() as cursor:
            if self._run_id is not None:
                cursor.execute("SET LOCAL followlens.run_id = %s", [self._run_id])
            cursor.execute(str(_storable(statement)), parameters)
            if cursor.description is None:
                return Rows([], [])
            return Rows([column.name for column in cursor.description], cursor.fetchall())

    def runs(self) -> Rows:
        return self.sql("SELECT * FROM analytics.runs ORDER BY run_id DESC")

    def topics(self) -> Rows:
        return self._ask("SELECT * FROM analytics.topics ORDER BY topic_id")

    def topic_words(self, topic: int | str, limit: int = DEFAULT_LIMIT) -> Rows:
        return self._ranked("topic_words", topic, limit)

    def influencers(self, topic: int | str, limit: int = DEFAULT_LIMIT) -> Rows:
        """`topic` is an id, a label, or a word of just one label."""
        return self._ranked("topic_influencers", topic, limit)

    def popular(self, limit: int = DEFAULT_LIMIT) -> Rows:
        return self._ask("SELECT * FROM analytics.popular_accounts ORDER BY rank LIMIT %s", limit)

    def account(self, account: str) -> Rows:
        """One row, by id or by handle."""
        found = self._ask("SELECT * FROM analytics.accounts WHERE account_id = %s", str(account))
        if not found.rows:
            found = self._ask(
                "SELECT * FROM analytics.accounts"
                " WHERE lower(ltrim(handle, '@')) = lower(ltrim(%s, '@'))"
                " ORDER BY account_id LIMIT 5",
                str(account).strip(),
            )
        if not found.rows:
            raise FollowlensError(f"No account has the handle or id '{account}' in this run.")
        if len(found.rows) > 1:
            ids = ", ".join(row[0] for row in found.rows)
            raise FollowlensError(f"Several accounts have that handle. Give an id: {ids}.")
        return found

    def account_topics(self, account: str) -> Rows:
        """The topics that it is followed for, then those that it only cares about."""
        return self._ask(
            "SELECT own.account_id, own.handle, topic_id, own.label, own.interest, own.influence,"
            " ranked.rank, ranked.topic_followers"
            " FROM analytics.account_topics AS own LEFT JOIN ("
            "  SELECT * FROM analytics.topic_influencers WHERE account_id = %s"
            " ) AS ranked USING (topic_id) WHERE own.account_id = %s"
            " ORDER BY ranked.topic_followers DESC NULLS LAST, own.interest DESC, topic_id",
            *[self.account(account).rows[0][0]] * 2,
        )

    def search(self, query: str, limit: int = DEFAULT_LIMIT, method: str | None = None) -> Rows:
        return self._ask(
            "SELECT * FROM analytics.search_influencers(%s, %s, %s)", query, limit, method
        )

    def similar(self, account: str, limit: int = DEFAULT_LIMIT, method: str | None = None) -> Rows:
        """A search with the account's own words as the query."""
        return self._ask(
            "SELECT * FROM analytics.similar_accounts(%s, %s, %s)", str(account), limit, method
        )

    def methods(self) -> Rows:
        return self._ask("SELECT * FROM analytics.methods")

    def recommend(self, account: str, limit: int = DEFAULT_LIMIT) -> Rows:
        """The posts that an account, given by id or handle, is likeliest to repost."""
        return self._ask(
            "SELECT * FROM analytics.recommended_posts"
            " WHERE account_id = %s ORDER BY rank LIMIT %s",
            self.account(account).rows[0][0],
            limit,
        )

    def movers(self, limit: int = DEFAULT_LIMIT) -> Rows:
        """Who rose or fell since the previous run, the strongest change first."""
        return self._ask(
            "SELECT * FROM analytics.influencer_movers"
            " ORDER BY strength DESC, topic_id, account_id LIMIT %s",
            limit,
        )

    def topic_posts(self, topic: int | str, limit: int = DEFAULT_LIMIT) -> Rows:
        return self._ranked("topic_posts", topic, limit)

    def audience_overlap(self, a: str, b: str) -> Rows:
        return self._ask("SELECT * FROM analytics.audience_overlap(%s, %s)", str(a), str(b))

    def query_topics(self, query: str) -> Rows:
        return self._ask("SELECT * FROM analytics.query_topics(%s)", query)

    def query_terms(self, query: str) -> Rows:
        return self._ask("SELECT * FROM analytics.query_terms(%s)", query)

    def search_note(self, query: str, result: Rows) -> str | None:
        """What a user should hear beside a search's rows."""
        if result.rows:
            unknown = result.rows[0][result.columns.index("unmatched_words")]
            return (
                f"Left out, as the model does not know: {', '.join(unknown)}" if unknown else None
            )
        if any(is_known for _, is_known in self.query_terms(query).rows):
            return "This method has no evidence for these words, so nobody is ranked."
        return "The model knows no word of this query, so nobody is ranked. Try other words."

    def _ranked(self, view: str, topic: int | str, limit: int) -> Rows:
        return self._ask(
            f"SELECT * FROM analytics.{view} WHERE topic_id = %s ORDER BY rank LIMIT %s",
            self.topic_id(str(topic).strip()),
            limit,
        )

    def topic_id(self, topic: str) -> int:
        topics = self._ask("SELECT topic_id, label FROM analytics.topics ORDER BY topic_id")
        labels = {row[0]: row[1] for row in topics.rows}
        name = topic.casefold()
        found = (
            [key for key in labels if str(key) == name]
            or [key for key, label in labels.items() if label.casefold() == name]
            or [key for key, label in labels.items() if name in label.casefold().split(", ")]
        )
        if not found:
            raise FollowlensError(
                f"There is no topic '{topic}'. `followlens topics` lists them, and "
                "`followlens search` takes any words."
            )
        if len(found) > 1:
            choices = "; ".join(f"{key} ({labels[key]})" for key in found[:5])
            raise FollowlensError(f"Several topics match '{topic}'. Give an id: {choices}.")
        return found[0]

    def _ask(self, statement: str, *parameters: object) -> Rows:
        result = self.sql(statement, parameters)
        if not result.rows and not self.sql("SELECT FROM analytics.topics LIMIT 1").rows:
            raise FollowlensError(
                "Nothing is published yet. Run `followlens run PATH`, or try `followlens demo`."
            )
        return result


def _storable(value: object) -> object:
    """Postgres takes neither NUL nor the surrogates that stand for undecodable bytes."""
    if isinstance(value, str):
        return value.replace("\0", " ").encode(errors="replace").decode()
    return value
