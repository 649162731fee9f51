"""Many tasks that start at once, on two hosts' mounts of one table folder and kernel cache."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from db import locks
from pipeline.search.compiled import _specialise, specialise
from tests.db.test_locks import FORK, move_elsewhere
from tests.privileges import needs_root
from tests.tables.holding import Noise, obtain

TASKS = 16


@dataclass(frozen=True)
class Watched(Noise):
    """Its first builder is killed."""

    diary: Path = Path()

    def build(self, _site=None):
        if note(self.diary, "built") == 1:
            signal.raise_signal(signal.SIGKILL)
        time.sleep(0.2)
        return super().build()


def note(diary, event):
    """Returns how often that has happened."""
    with diary.open("a") as file:
        file.write(f"{event}\n")
    return diary.read_text().split().count(event)


def triple(number):
    return 3 * number


@needs_root
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_each_table_is_built_and_each_kernel_compiled_once(mounts, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "PULSE_SECONDS", 0.1)
    diary, together = tmp_path / "diary", FORK.Barrier(TASKS)
    table, signature = Watched("crowd", 100_000, diary), specialise(triple, 1).signatures[0]

    def task(home):
        move_elsewhere()
        os.environ["NUMBA_CACHE_DIR"] = str(home / "kernels")
        together.wait()
        kernel = _specialise.__wrapped__(triple, signature)
        note(diary, "loaded" if kernel.stats.cache_hits else "compiled")
        is_right = (obtain(home / "tables", table, 2).array == Noise.build(table)).all()
        note(diary, "right" if is_right and kernel(14) == 42 else "wrong")

    tasks = [FORK.Process(target=task, args=(mounts[n % 2],)) for n in range(TASKS)]
    for each in tasks:
        each.start()
    for each in tasks:
        each.join()
    events = diary.read_text().split()
    counts = {event: events.count(event) for event in events}
    assert counts == {"compiled": 1, "loaded": TASKS - 1, "built": 2, "right": TASKS - 1}
    assert sorted(path.suffix for path in tmp_path.glob("served/*/*")) == [".kernel", ".pdb"]
