"""Where the commands find the reminder of limits."""

from pipeline.library.reminder import LimitReminder

__all__ = ["LimitReminder"]
