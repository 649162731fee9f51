"""A user's own domain, from a Python class."""
