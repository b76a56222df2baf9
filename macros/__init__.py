"""The SQL macro library. Every macro is written once, in Athena SQL."""
