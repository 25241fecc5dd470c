"""What each page shows. A page's name is that of its template."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from followlens.errors import FollowlensError
from followlens.warehouse.answers import Answers
from followlens.web import charts
from followlens.web.questions import Row, ask

_EXAMPLES = 6


class NotFound(FollowlensError):
    pass


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    content: dict[str, Any] = field(default_factory=dict)


def display_name(account: Row) -> str:
    return f"@{account['handle'].lstrip('@')}" if account["handle"] else account["account_id"]


def overview(answers: Answers, run_id: int) -> Page:
    topics, leaders = ask(answers, "topics"), defaultdict(list)
    for row in ask(answers, "leaders").rows:
        leaders[row["topic_id"]].append(row)
    first_words = ((row["top_words"] or "").partition(", ")[0] for row in topics.rows)
    content = {
        "run": ask(answers, "run", run=run_id).rows[0],
        "topics": topics,
        "leaders": leaders,
        "popular": ask(answers, "popular", 10),
        "saved": ask(answers, "saved_searches", 30),
        "examples": [w for w in dict.fromkeys(first_words) if w.isalpha()][:_EXAMPLES],
    }
    return Page("overview", "Topics", content)


def search(answers: Answers, query: str, method: str | None, limit: int) -> Page:
    found = ask(answers, "search", limit, q=query, method=method)
    content = {
        "query": query,
        "method": method,
        "methods": ask(answers, "methods"),
        "found": found,
        "limit": limit,
        "note": answers.search_note(query, found.result),
        "topics": ask(answers, "query_topics", 8, q=query),
        "named": ask(answers, "named", 5, q=query),
    }
    return Page("search", query, content)


def saved(answers: Answers, run_id: int, name: str) -> Page:
    for row in ask(answers, "saved_searches").rows:
        if row["search_name"] == name:
            found = ask(answers, "saved", q=name, run=run_id)
            return Page("saved", name, {"search": row, "found": found})
    raise NotFound(f"There is no saved search named “{name}”.")


def topic(answers: Answers, topic_id: int, limit: int, *, with_interests: bool = True) -> Page:
    """A post shows what its author cares about: without interests, only influencers' are kept."""
    found = ask(answers, "topic", topic=topic_id).rows
    if not found:
        for row in ask(answers, "retired", topic=topic_id).rows:
            raise NotFound(f"“{row['label']}” was retired after run {row['last_run_id']}.")
        raise NotFound(f"There is no topic {topic_id}.")
    influencers = ask(answers, "influencers", limit, topic=topic_id)
    posts = ask(answers, "posts", topic=topic_id)
    history = ask(answers, "topic_history", topic=topic_id)
    listed = {row["account_id"] for row in influencers.rows}
    content = {
        "topic": found[0],
        "influencers": influencers,
        "limit": limit,
        "against_fame": charts.against_fame(influencers.rows),
        "words": ask(answers, "words", 24, topic=topic_id),
        "posts": posts,
        "examples": [r for r in posts.rows if with_interests or r["account_id"] in listed][:5],
        "movers": ask(answers, "topic_movers", 8, topic=topic_id),
        "history": history,
        "history_chart": charts.ranks(history.rows, "account_id", influencers.rows[:5]),
    }
    return Page("topic", found[0]["label"], content)


def account(answers: Answers, id_or_handle: str, *, in_full: bool = True) -> Page:
    try:
        columns, (values,) = answers.account(id_or_handle)
    except FollowlensError as error:
        raise (NotFound(error) if type(error) is FollowlensError else error) from None
    profile = dict(zip(columns, values, strict=True))
    key = profile["account_id"]
    followed_for = ask(answers, "followed_for", account=key)
    history = ask(answers, "account_history", account=key)
    topical = sum(row["topic_followers"] for row in followed_for.rows)
    content = {
        "account": profile,
        "followed_for": followed_for,
        "topical": min(topical, profile["followers"]),
        "fame": ask(answers, "fame", account=key),
        "interests": ask(answers, "interests", 10, account=key),
        "history": history,
        "history_chart": charts.ranks(history.rows, "topic_id", followed_for.rows[:5]),
        "in_full": in_full,
    }
    if in_full:
        for name in "lookalikes", "recommendations", "swayed_by":
            content[name] = ask(answers, name, 8, account=key)
    return Page("account", display_name(profile), content)


def movers(answers: Answers, limit: int) -> Page:
    content = {name: ask(answers, name, limit) for name in ("risers", "fallers")}
    return Page("movers", "Movers", content)


def runs(answers: Answers, run_id: int | None, *, with_operations: bool = True) -> Page:
    """By default the newest run. Errors may name files and servers, so those can be left out."""
    recent = ask(answers, "runs", 30)
    found = recent.rows if run_id is None else ask(answers, "run", run=run_id).rows
    if not found:
        raise NotFound(f"There is no run {run_id or 'yet'}.")
    trace = ask(answers, "trace", run=found[0]["run_id"])
    content = {
        "run": found[0],
        "trace": trace,
        "convergence": charts.convergence(trace.rows),
        "is_settled": charts.is_settled(trace.rows),
        "runs": recent if with_operations else None,
        "sources": ask(answers, "sources") if with_operations else None,
    }
    return Page("runs", f"Run {found[0]['run_id']}", content)


def message(title: str, text: str) -> Page:
    return Page("message", title, {"text": text})
