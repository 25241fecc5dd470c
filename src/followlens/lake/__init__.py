"""The Parquet lake: every record that was imported or crawled, in atomic batches."""
