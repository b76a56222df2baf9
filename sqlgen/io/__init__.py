"""The one reader and the one writer: files, folders, S3 and frames, in and out of DuckDB."""
