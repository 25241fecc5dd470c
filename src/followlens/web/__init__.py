"""The explorer and the report: the same pages, served or written to one file."""
