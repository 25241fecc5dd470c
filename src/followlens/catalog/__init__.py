"""The database connection and what it keeps track of: runs, erasures, logins, the crawl."""
