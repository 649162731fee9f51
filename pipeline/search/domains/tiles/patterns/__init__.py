"""Additive zero-aware pattern databases, called tables for short: how to build and read them."""
