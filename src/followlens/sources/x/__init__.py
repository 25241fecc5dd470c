"""X, formerly Twitter, as files: API responses, archives and scrapes."""
