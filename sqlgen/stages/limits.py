"""How much is done at once in a remote stage. Light to import."""

CHECK_ROWS = 1000  # of each source
JOBS = 8
MOST_JOBS = 20  # Athena's smallest quota of statements at once, for a whole account
MOST_FETCHED_ROWS = 100_000
