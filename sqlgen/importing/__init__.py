"""Copying work from other services into a project."""
