"""What each search method precomputes: bounded lists of accounts, by term or by topic."""
