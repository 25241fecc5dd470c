"""Plain tables: delimited text, JSON objects, Parquet and workbooks."""
