"""Where the commands find their progress bars."""

from pipeline.library.bars import Bars

__all__ = ["Bars"]
