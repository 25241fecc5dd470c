"""Readers of files and crawlers of networks. All yield the same Arrow tables."""
