"""Bluesky: one record mapping, used by the crawler and the file readers."""
