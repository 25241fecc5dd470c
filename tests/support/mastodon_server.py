"""Mastodon servers for a Society, on loopback. A name without `@server` lives on a.example."""

import html
import re

from tests.support.social import LocalServer

_NOT_FOUND = 404, {"error": "Record not found"}, {}


def acct(name):
    return name if "@" in name else f"{name}@a.example"


def uri(post):
    user, host = acct(post.author).split("@")
    activity = "/activity" if post.repost_of else ""
    return f"https://{host}/users/{user}/statuses/{post.number}{activity}"


def settings_for(*servers):
    """Lets a crawl contact these servers and no others."""
    return {
        "mastodon_servers": [server.host for server in servers],
        "mastodon_urls": {server.host: server.url for server in servers},
        "mastodon_requests_per_second": 1e6,
    }


class MastodonServer(LocalServer):
    """Has its own account ids, and of a remote account knows only follows of local ones."""

    account_id, seed, post_id = map(staticmethod, (acct, acct, uri))
    network = "mastodon"

    def __init__(self, society, page=80, host="a.example"):
        super().__init__()
        self.society = society
        self.page = page
        self.host = host
        self.robots = "User-agent: *\nDisallow: /media_proxy/\n"
        self._offset = ord(host[0]) * 10**6

    @property
    def settings(self):
        return settings_for(self)

    def answer(self, request):
        if request.path == "/robots.txt":
            return 200, self.robots.encode(), {}
        if match := re.fullmatch(r"/api/v1/statuses/(\d+)", request.path):
            post = self.society.posts.get(int(match[1]))
            visible = post and self.society.is_visible(post)
            return (200, self._status(post), {}) if visible else _NOT_FOUND
        key, _, part = request.path.removeprefix("/api/v1/accounts/").partition("/")
        account = self._find(key, request.get("acct"))
        if account is None or account.state in ("deleted", "deactivated"):
            return _NOT_FOUND
        if not part:
            return 200, self._account(account.name), {}
        if account.state == "suspended" or (part != "statuses" and "hides" in account.extra):
            return 200, [], {}
        if part == "statuses":
            posts = filter(self.society.is_visible, account.posts)
            return self._page([(post.number, post) for post in posts], self._status, request, 40)
        names = account.follows if part == "following" else account.followers
        known = [name for name in names if self._is_local(account.name) or self._is_local(name)]
        # Cursors are the ids of the follows, not of the accounts.
        rows = list(enumerate(filter(self.society.is_active, known), 1))
        return self._page(rows, self._account, request, 80)

    def _find(self, key, user):
        for account in list(self.society.accounts.values()):
            if key == self._id(account.name) or acct(account.name) == f"{user}@{self.host}":
                return account
        return None

    def _page(self, rows, render, request, most):
        size = min(int(request.get("limit", most // 2)), most, self.page)
        low, high = int(request.get("since_id", 0)), int(request.get("max_id", 10**18))
        page = [row for row in reversed(rows) if low < row[0] < high][:size]
        links = []
        if len(page) == size:
            links.append(f'<https://{self.host}{request.path}?max_id={page[-1][0]}>; rel="next"')
        if page:
            links.append(f'<https://{self.host}{request.path}?since_id={page[0][0]}>; rel="prev"')
        return 200, [render(item) for _, item in page], {"Link": ", ".join(links)} if links else {}

    def _is_local(self, name):
        return acct(name).endswith(f"@{self.host}")

    def _id(self, name):
        return str(self._offset + self.society[name].number)

    def _mention(self, name):
        user, host = acct(name).split("@")
        return {
            "id": self._id(name),
            "username": user,
            "acct": user if self._is_local(name) else acct(name),
            "url": f"https://{host}/@{user}",
        }

    def _account(self, name):
        account = self.society[name]
        view = self._mention(name) | {
            "display_name": name.partition("@")[0].title(),
            "note": f"<p>{html.escape(account.bio)}</p>",
            "bot": False,
            "discoverable": not account.opted_out,
            "followers_count": len(account.followers) if self._is_local(name) else 0,
            "following_count": len(account.follows),
        }
        return view | ({"suspended": True} if account.state == "suspended" else {}) | account.extra

    def _status(self, post):
        mentions = [self._mention(name) for name in post.mentions]
        links = "".join(
            f' <span class="h-card"><a href="{one["url"]}" class="u-url mention">'
            f"@<span>{one['username']}</span></a></span>"
            for one in mentions
        )
        return {
            "id": str(post.number),
            "uri": uri(post),
            "created_at": post.time,
            "account": self._account(post.author),
            "visibility": post.visibility,
            "content": "" if post.repost_of else f"<p>{html.escape(post.text)}{links}</p>",
            "spoiler_text": "",
            "language": None,
            "in_reply_to_id": post.reply_to and str(post.reply_to.number),
            "in_reply_to_account_id": post.reply_to and self._id(post.reply_to.author),
            "mentions": mentions,
            "reblog": post.repost_of and self._status(post.repost_of),
        }
