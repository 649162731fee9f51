"""One round of the fault run, and each fault that can strike it."""

import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from scripts.lab.disk import filled
from scripts.lab.servers import Postgres, Redis, wait_until
from scripts.lab.site import Running, Site
from scripts.lab.works import MAIN, Work

LEASE = 2
LONGEST_PAUSE = 1.0
"""Seconds of undisturbed work between two faults."""


class Round:
    """A work done once, from nothing, under faults."""

    def __init__(
        self,
        work: Work,
        sites: Mapping[str, Site],
        rng: random.Random,
        disk: Path | None,
        redis: Redis | None,
        postgres: Postgres | None,
    ) -> None:
        """`sites` has one for each store of the work."""
        self.work, self.sites, self.rng = work, sites, rng
        self.disk, self.redis, self.postgres = disk, redis, postgres
        self.site = site = sites[MAIN]
        self.finished: set[str] = set()
        self._merged = 0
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
        struck = Counter[str]()
        if "wide" in self.work.steps:
            struck["kill_planning"] += self.kill_planning()
        if self.work.hard_nodes:
            struck["kill_piece"] += self.kill_piece()
        while not self.is_done() and struck.total() < most:
            wait_until(lambda: self.restart_what_ended() or self._is_busy() or self.is_done(), 300)
            time.sleep(self.rng.uniform(0.1, 1) * LONGEST_PAUSE)
            name = next(faults)
            struck[name] += not self.is_done() and bool(getattr(self, name)())
        for thaw in self.thaws:
            thaw.join()
        wait_until(lambda: self.restart_what_ended() or self.is_done(), 300)
        time.sleep(0.5)  # for any thawed process to try its worst
        return struck

    def is_done(self) -> bool:
        return len(self.finished) == len(self.work.steps) and self._is_idle()

    def restart_what_ended(self) -> bool:
        """What a user or a service manager would do."""
        for n, worker in enumerate(self.workers):
            if not worker.is_alive:
                self.workers[n] = self.site.start("worker --concurrency 1")
        for name, step in self.work.steps.items():
            last = self.commands.get(name)
            if last and last.process.poll() == step.status:
                self.finished.add(name)
            elif self.finished >= set(step.after) and not (last and self._goes_on(name)):
                self.commands[name] = self._start(name)
        return False

    def kill_planning(self) -> bool:
        self.commands["wide"] = producer = self._start("wide")
        self.site.wait_for("SELECT stored FROM datasets WHERE name = 'wide'")
        producer.process.kill()
        producer.wait()
        return not self._is_planned("wide")

    def kill_piece(self) -> bool:
        """It waits for the pieces to begin, so the faults that follow meet them too."""

        def strike() -> bool:
            return self._signal(self._busy_child("parent_id IS NOT NULL"), signal.SIGKILL)

        wait_until(lambda: self.restart_what_ended() or self.is_done() or strike(), 300)
        return not self.is_done()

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
            owners = (each for each in self.started if child in each.children())
            pool = [*(psutil.Process(each.process.pid) for each in owners), child]
            self._signal(pool, signal.SIGSTOP)
            own = f"SELECT id FROM jobs WHERE pid = {child.pid} AND state = 'running'"
            site = next((each for each in self.sites.values() if each.value(own)), self.site)
            held = site.value(own)
            try:
                if held and not site.settings.get("broker"):
                    site.start("resume --workers 2")
                return bool(
                    held and site.wait_for(f"SELECT state = 'done' FROM jobs WHERE id = {held}", 20)
                )
            except TimeoutError:
                return False  # it holds SQLite's write lock
            finally:
                self._signal(pool, signal.SIGCONT)
        return False

    def interrupt_worker(self) -> bool:
        return self._signal(self._pool()[:1], signal.SIGTERM)

    def kill_producer(self) -> bool:
        producer = self.rng.choice(list(self.commands.values()))
        was_alive = producer.is_alive
        producer.process.kill()
        return was_alive

    def second_command(self) -> Running:
        return self._start(self.rng.choice(list(self.commands)))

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

    @property
    def started(self) -> list[Running]:
        return [each for site in self.sites.values() for each in site.started]

    def _start(self, name: str) -> Running:
        step = self.work.steps[name]
        return self.sites[step.store].start(step.line)

    def _goes_on(self, name: str) -> bool:
        """Celery needs no command while there are jobs to do."""
        if self.commands[name].is_alive:
            return True
        has_failed = self.site.value("SELECT count(*) FROM jobs WHERE state = 'failed'")
        is_remote = bool(self.redis) and self.work.steps[name].store == MAIN
        has_jobs = self.site.value("SELECT count(*) FROM jobs WHERE state <> 'done'")
        return bool(is_remote and has_jobs and not has_failed)

    def _is_idle(self) -> bool:
        return bool(self.site.value("SELECT count(*) = 0 FROM jobs WHERE state <> 'done'"))

    def _is_busy(self) -> bool:
        """Whether a job is held or rows are merged: a fault in an idle system shows little."""
        if "merge" in self.commands and self.commands["merge"].is_alive:
            time.sleep(0.1)  # counting is slow enough to hold the merge up
            before, self._merged = self._merged, self.site.value("SELECT count(*) FROM runs") or 0
            return self._merged > before
        with suppress(psutil.NoSuchProcess):
            return any(child.status() != psutil.STATUS_STOPPED for child in self._busy_child())
        return False

    def _is_planned(self, name: str) -> bool:
        joined = "experiments JOIN datasets ON datasets.id = dataset_id"
        return bool(self.site.value(f"SELECT planned FROM {joined} WHERE datasets.name = '{name}'"))

    def _pool(self) -> list[psutil.Process]:
        """A worker or a local command, then its children."""
        local = (
            command
            for name, command in self.commands.items()
            if not self.redis or name == "merge" or self.work.steps[name].store != MAIN
        )
        alive = [each for each in (*self.workers, *local) if each.is_alive]
        chosen = self.rng.choice(alive) if alive else None
        return [psutil.Process(chosen.process.pid), *chosen.children()] if chosen else []

    def _busy_child(self, job: str = "true") -> list[psutil.Process]:
        running = f"SELECT pid FROM jobs WHERE state = 'running' AND {job} ORDER BY id DESC"
        pids = {site.value(running) for site in self.sites.values()}
        busy = [child for each in self.started for child in each.children() if child.pid in pids]
        return self.rng.sample(busy, min(len(busy), 1))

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
