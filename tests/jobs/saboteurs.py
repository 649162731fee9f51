"""Parts of hstar that stop at a known point, so that a test need not race a command to it."""

import math
import os
import signal

from pipeline.jobs.piece import Piece
from pipeline.search.outcome import SHARES
from pipeline.tables.construction import Site
from scripts.lab.servers import wait_until


def die_after_a_part(_bars, shown):
    """For `Bars.show`, which first hears of a dataset when a part of it is stored."""
    if "storing" in shown:
        os.kill(os.getpid(), signal.SIGKILL)


class StallingPiece(Piece):
    """One in the second half of an iteration is searched, but never saved."""

    def run(self, stop):
        super().run(stop)
        if self._shares.start >= SHARES // 2:
            wait_until(stop.is_set)


class SavingOnceSite(Site):
    """A build that saves a checkpoint when it is well under way, and then waits to be stopped."""

    def save_if_due(self, arrays, **progress):
        if self._share > 0.1:
            self._saved_at = -math.inf
            super().save_if_due(arrays, **progress)
            wait_until(self.stop.is_set)


class StallingSite(Site):
    """A build that gets five levels further, and then waits to be stopped."""

    _levels = 0

    def save_if_due(self, arrays, **progress):
        super().save_if_due(arrays, **progress)
        self._levels += 1
        if self._levels == 5:
            os.write(2, b"stalled at depth %d\n" % progress["depth"])
            wait_until(self.stop.is_set)
