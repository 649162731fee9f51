"""The entry point by which `pipeline` finds the Celery worker, in a checkout or installed."""

from workers.serve import serve

__all__ = ["serve"]
