"""A project: its stages, its views, and what is done with them."""
