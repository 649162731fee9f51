"""Progress: live bars on a terminal or in a notebook, and an occasional line in a log."""

import time
from collections.abc import Mapping
from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    Task,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

from pipeline.search.tables import TableSpec
from pipeline.text import visible

_LOG_SECONDS = 10
_NOTEBOOK_SECONDS = 0.25


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Work need not end with the reader of its progress. Rich would exit with 1."""
        self.quiet = True


class _Cell:
    """One output of a notebook's cell, redrawn in place. Rich's own would need ipywidgets."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._handle, self._is_drawn = DisplayHandle(), False

    def draw(self, progress: Progress) -> None:
        (self._handle.update if self._is_drawn else self._handle.display)(progress)
        self._is_drawn = True

    def clear(self) -> None:
        if self._is_drawn:
            self._handle.update({"text/plain": ""}, raw=True)


class Bars:
    def __init__(self, *, are_shown: bool = True) -> None:
        """Notes and warnings are printed either way, on standard error."""
        self._console = _Console(
            stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True
        )
        self._are_shown, self._cell = are_shown, _Cell() if self._console.is_jupyter else None
        self._is_live = are_shown and self._console.is_terminal and not self._cell
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[count]}"),
            TimeRemainingColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=120,
            disable=not self._is_live,
        )
        self._tasks: dict[str, TaskID] = {}
        self._warnings: set[str] = set()
        self._shown_at = time.monotonic()

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._are_shown = False  # a thread that was stopped may yet report
        if self._is_live:
            self._progress.stop()
        elif self._cell:
            self._cell.clear()

    def show(self, bars: Mapping[str, tuple[float, float] | None]) -> None:
        """Each bar is how much is done, and of what total.

        A total of 1 shows only a share, and a bar of None only its title.
        """
        for gone in self._tasks.keys() - bars.keys():
            self._progress.remove_task(self._tasks.pop(gone))
        for title, bar in bars.items():
            done, total = bar or (0, None)
            count = f"{done:,}/{total:,}" if total and total > 1 else ""
            if title not in self._tasks:
                self._tasks[title] = self._progress.add_task(
                    title, total=total, completed=int(done), count=count
                )
            self._progress.update(self._tasks[title], completed=done, total=total, count=count)
        pause = _NOTEBOOK_SECONDS if self._cell else _LOG_SECONDS
        if self._are_shown and not self._is_live and time.monotonic() - self._shown_at > pause:
            self._shown_at = time.monotonic()
            if self._cell:
                self._cell.draw(self._progress)
            elif bars:
                self.note("; ".join(map(_in_words, self._progress.tasks)))

    def show_build(self, table: TableSpec, share: float) -> None:
        self.show({f"building {table.name}": (share, 1)} if share < 1 else {})

    def warn(self, warnings: list[str]) -> None:
        """Print those that were not printed before."""
        for warning in sorted(set(warnings) - self._warnings):
            self.note(f"warning: {warning}")
        self._warnings.update(warnings)

    def note(self, message: str) -> None:
        """Print a line above the bars."""
        self._console.print(visible(message))


def _in_words(task: Task) -> str:
    if task.total is None:
        return task.description
    return f"{task.description}: {task.percentage:.0f}% {task.fields['count']}".strip()
