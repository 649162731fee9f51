"""Celery workers: a thin task over `pipeline.jobs`, and the reaper."""
