"""Record matching on Splink."""
