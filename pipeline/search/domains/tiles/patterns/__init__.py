"""Additive zero-aware pattern databases, and the tile solver that is tuned for them."""
