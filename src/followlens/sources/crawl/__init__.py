"""The crawl loop and what the networks share: HTTP, paging and the records they find."""
