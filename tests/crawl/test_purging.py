"""A purge between two crawls."""

from followlens.pipeline.forget import forget, identify
from followlens.pipeline.purging import purge_erased


def test_an_account_that_opts_in_again_after_its_purge_is_whole_again(home, server, society):
    society.follow("seed", "wren")
    society.post("wren", "hello")
    home.crawl(server, "seed")
    society["wren"].opted_out = True
    home.crawl(server)
    assert purge_erased(home.settings(purge_after_days=0)).accounts == 1
    assert "wren" not in home.everything_but_removals() + repr(home.rows("removal"))

    society["wren"].opted_out = False
    assert home.crawl(server, crawl_recheck_days=0).restored == 1
    home.crawl(server)
    assert [row["text"] for row in home.rows("post")] == ["hello"]
    assert home.follows() == {(server.account_id("seed"), server.account_id("wren"))}


def test_a_forgotten_seed_is_not_crawled_again(home, server, society):
    society.follow("seed", "wren")
    society.post("wren", "hello")
    society.post("seed", "thanks", mentions=["wren"])
    home.crawl(server, "seed", "wren")
    subject = identify(home.settings(), server.seed("wren"))
    assert subject.account_id == server.account_id("wren")
    forget(home.settings(), subject)
    society.post("seed", "again", mentions=["wren"])
    home.crawl(server, crawl_recheck_days=0)
    frontier = home.database.query("SELECT * FROM catalog.crawl_accounts")
    assert "wren" not in home.everything_but_removals() + repr(frontier)
    assert len(home.rows("post")) == 2
