"""A table that takes no time to build, and processes that hold it."""

import hashlib
import multiprocessing
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.search.control import StopFlag
from pipeline.search.tables import Needs
from pipeline.tables.folder import TableFolder

MB = 1 << 20


@dataclass(frozen=True)
class Noise:
    """A `TableSpec`. Its name keeps it apart from those of tests that run meanwhile."""

    name: str
    size: int = 21 * MB + 5

    def header(self):
        return {"noise": self.name}

    def needs(self):
        return Needs(self.size, 0, self.size, self.size)

    def empty(self):
        return np.empty(self.size, np.uint8)

    def build(self, _site=None):
        return np.frombuffer(np.random.default_rng(0).bytes(self.size), np.uint8)


def obtain(folder, spec, patience=60):
    return TableFolder(folder, patience=patience).obtain(spec, StopFlag(), lambda _: None)


def mapped(pid="self", naming=""):
    """By inode, what the kernel says of each table that a process has mapped, in bytes."""
    found = {}
    for block in re.split(r"\n(?=[0-9a-f]+-)", Path(f"/proc/{pid}/smaps").read_text()):
        if f"memfd:hstar-table:{naming}" in block:
            sizes = re.findall(r"(\w+): +(\d+) kB", block)
            found[int(block.split()[4])] = {name: 1024 * int(size) for name, size in sizes}
    return found


class Holder:
    """A process that obtains a table, and then gives its digest whenever it is asked."""

    def __init__(self, folder, spec, before=None):
        context = multiprocessing.get_context("forkserver")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_hold, args=(theirs, folder, spec, before))
        self.process.start()

    def digest(self):
        self._pipe.send(None)
        assert self._pipe.poll(60)
        return self._pipe.recv()

    def kill(self):
        self.process.kill()
        self.process.join()


def _hold(pipe, folder, spec, before):
    if before:
        before()
    table = obtain(folder, spec)
    while pipe.recv() is None:
        pipe.send(hashlib.sha256(table.array).hexdigest())
