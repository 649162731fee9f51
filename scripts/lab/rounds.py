"""One round of the fault run, and each fault that can strike it."""

import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from scripts.lab.disk import filled
from scripts.lab.servers import Postgres, Redis, wait_until
from scripts.lab.site import Running, Site

LEASE = 2


class Work(NamedTuple):
    """Two datasets, by their puzzles and tables: one of few hard states, and one of many."""

    deep: str
    deep_states: int
    wide: str
    columns: str
    """Those of the labels that no fault may change."""
    has_pieces: bool = False

    @property
    def commands(self) -> dict[str, str]:
        return {
            "deep": f"label deep {self.deep} --sample {self.deep_states} --workers 2",
            "wide": f"label wide {self.wide} --sample 60000 --workers 2",
        }


class Round:
    """Both datasets labelled once, from nothing, under faults."""

    def __init__(
        self,
        work: Work,
        site: Site,
        rng: random.Random,
        disk: Path | None,
        redis: Redis | None,
        postgres: Postgres | None,
    ) -> None:
        self.site, self.rng, self.disk, self.redis, self.postgres = site, rng, disk, redis, postgres
        self.work, self.lines = work, work.commands
        self.workers = [site.worker("--concurrency 1") for _ in range(2 if redis else 0)]
        self.commands: dict[str, Running] = {}
        self.thaws: list[threading.Timer] = []

    def faults(self) -> list[Callable[[], object]]:
        """Each returns something true if it struck."""
        faults: list[Callable[[], object]] = [self.kill_child, self.freeze_child, self.kill_worker]
        faults += [
            self.freeze_worker,
            self.outlive_lease,
            self.interrupt_worker,
            self.second_command,
            self.damage_table,
        ]
        faults += [self.kill_producer, self.flush_redis, self.restart_redis] if self.redis else []
        faults += [self.restart_postgres] if self.postgres else []
        return faults + ([self.fill_disk] if self.disk else [])

    def play(self, faults: Iterator[str], most: int) -> Counter[str]:
        struck = Counter(kill_planning=int(self.kill_planning()))
        if self.work.has_pieces:
            struck["kill_piece"] += self.kill_piece()
        while not self.is_done() and struck.total() < most:
            wait_until(lambda: self.restart_what_ended() or self._is_busy() or self.is_done(), 300)
            time.sleep(self.rng.uniform(0.1, 1))
            name = next(faults)
            struck[name] += not self.is_done() and bool(getattr(self, name)())
        for thaw in self.thaws:
            thaw.join()
        wait_until(lambda: self.restart_what_ended() or self.is_done(), 300)
        time.sleep(0.5)  # for any thawed process to try its worst
        return struck

    def is_done(self) -> bool:
        solved = self.site.value("SELECT sum(size) FROM jobs WHERE state = 'done'")
        is_idle = self.site.value("SELECT count(*) = 0 FROM jobs WHERE state <> 'done'")
        return bool(is_idle and solved and self._is_planned("deep") and self._is_planned("wide"))

    def restart_what_ended(self) -> bool:
        """What a user or a service manager would do. Celery needs no command once jobs exist."""
        for n, worker in enumerate(self.workers):
            if not worker.is_alive:
                self.workers[n] = self.site.start("worker --concurrency 1")
        has_failed = self.site.value("SELECT count(*) FROM jobs WHERE state = 'failed'")
        for name, line in self.lines.items():
            last = self.commands.get(name)
            is_needed = has_failed or not (self.redis and self._is_planned(name))
            if not last or (last.process.poll() and is_needed):
                self.commands[name] = self.site.start(line)
        return False

    def kill_planning(self) -> bool:
        self.commands["wide"] = producer = self.site.start(self.lines["wide"])
        self.site.wait_for("SELECT stored FROM datasets WHERE name = 'wide'")
        producer.process.kill()
        producer.wait()
        return not self._is_planned("wide")

    def kill_piece(self) -> bool:
        """It waits for the pieces to begin, so the faults that follow meet them too."""
        piece = "parent_id IS NOT NULL"
        wait_until(
            lambda: self.restart_what_ended() or self._busy_child(piece) or self.is_done(), 300
        )
        return self._signal(self._busy_child(piece), signal.SIGKILL)

    def kill_child(self) -> bool:
        return self._signal(self._busy_child(), signal.SIGKILL)

    def freeze_child(self) -> bool:
        return self._freeze(self._busy_child())

    def kill_worker(self) -> bool:
        return self._signal(self._pool()[:1], signal.SIGKILL)

    def freeze_worker(self) -> bool:
        return self._freeze(self._pool())

    def outlive_lease(self) -> bool:
        """Freeze a worker until another has done its job. It wakes with results to offer."""
        for child in self._busy_child():
            owners = (each for each in self.site.started if child in each.children())
            pool = [*(psutil.Process(each.process.pid) for each in owners), child]
            self._signal(pool, signal.SIGSTOP)
            held = self.site.value(
                f"SELECT id FROM jobs WHERE pid = {child.pid} AND state = 'running'"
            )
            try:
                if held and not self.redis:
                    self.site.start("resume --workers 2")
                return bool(
                    held
                    and self.site.wait_for(f"SELECT state = 'done' FROM jobs WHERE id = {held}", 20)
                )
            except TimeoutError:
                return False  # it holds SQLite's write lock
            finally:
                self._signal(pool, signal.SIGCONT)
        return False

    def interrupt_worker(self) -> bool:
        return self._signal(self._pool()[:1], signal.SIGTERM)

    def kill_producer(self) -> bool:
        producer = self.commands[self.rng.choice(list(self.lines))]
        was_alive = producer.is_alive
        producer.process.kill()
        return was_alive

    def second_command(self) -> Running:
        return self.site.start(self.lines[self.rng.choice(list(self.lines))])

    def damage_table(self) -> bool:
        for path in self.rng.sample(files := sorted(self.site.tables.glob("*.pdb")), len(files)):
            with suppress(FileNotFoundError), path.open("r+b") as file:
                file.seek(self.rng.randrange(path.stat().st_size + 1))
                return bool(file.write(b"damage") if self.rng.random() < 0.5 else file.truncate())
        return False

    def flush_redis(self) -> bool:
        assert self.redis
        return bool(self.redis.client().flushall())

    def restart_redis(self) -> bool:
        assert self.redis
        self.redis.restart(self.rng.uniform(0, LEASE))
        return True

    def restart_postgres(self) -> bool:
        assert self.postgres
        self.postgres.restart(self.rng.uniform(0, 2 * LEASE))
        return True

    def fill_disk(self) -> bool:
        assert self.disk
        with filled(self.disk):
            time.sleep(self.rng.uniform(0.5, 2 * LEASE))
        if self.postgres and not self.postgres.answers():
            self.postgres.restart()  # it gives up when it cannot write its log
        return True

    def _is_busy(self) -> bool:
        """Whether a live process holds a job: a fault that strikes an idle system shows little."""
        with suppress(psutil.NoSuchProcess):
            return any(child.status() != psutil.STATUS_STOPPED for child in self._busy_child())
        return False

    def _is_planned(self, name: str) -> bool:
        joined = "experiments JOIN datasets ON datasets.id = dataset_id"
        return bool(self.site.value(f"SELECT planned FROM {joined} WHERE datasets.name = '{name}'"))

    def _pool(self) -> list[psutil.Process]:
        """A worker or a local command, then its children."""
        alive = [each for each in self.workers or self.commands.values() if each.is_alive]
        chosen = self.rng.choice(alive) if alive else None
        return [psutil.Process(chosen.process.pid), *chosen.children()] if chosen else []

    def _busy_child(self, job: str = "true") -> list[psutil.Process]:
        running = f"SELECT pid FROM jobs WHERE state = 'running' AND {job} ORDER BY id DESC"
        pid = self.site.value(running)
        return [
            child for each in self.site.started for child in each.children() if child.pid == pid
        ]

    def _freeze(self, processes: list[psutil.Process]) -> bool:
        seconds = self.rng.uniform(0.5, 3) * LEASE
        self.thaws.append(threading.Timer(seconds, self._signal, (processes, signal.SIGCONT)))
        self.thaws[-1].start()
        return self._signal(processes, signal.SIGSTOP)

    @staticmethod
    def _signal(processes: list[psutil.Process], number: signal.Signals) -> bool:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return bool(processes)
