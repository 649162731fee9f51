"""The fault run: work while real processes and servers are killed, frozen and starved,
and require the same tables and results as an undisturbed run.
"""

import hashlib
import itertools
import random
import re
import signal
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import click

from scripts.lab import forking
from scripts.lab.disk import IS_PRIVILEGED, small_disk
from scripts.lab.rounds import LEASE, Round
from scripts.lab.servers import Postgres, Redis
from scripts.lab.site import Running, Site
from scripts.lab.works import MAIN, WORKS, Work

SETUPS = tuple(itertools.product(("local", "celery"), ("sqlite", "postgresql")))

_HARD_NODES = "pipeline.search.domains.permutation.tuned.solver.PermutationSolver.hard_nodes"
_INJECTED = re.compile(r"process \d+ on .* died|worker .* stopped answering")

Fingerprint = dict[str, object]
"""The digest of each table by its file's name, and the rows of each query."""


def fingerprint(site: Site, work: Work) -> Fingerprint:
    results = {query: Counter(site.rows(query)) for query in work.queries}
    assert all(results.values()), "a query that finds nothing compares nothing"
    files = site.tables.glob("*.pdb")
    return {**results, **{f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in files}}


def audit(site: Site, work: Work, expected: Fingerprint) -> None:
    strays = [e for (e,) in site.rows("SELECT error FROM jobs") if e and not _INJECTED.match(e)]
    assert not strays, f"a job met an error that was not injected: {strays[0]}"
    stored = "SELECT job_id, count(*) FROM runs GROUP BY job_id ORDER BY job_id"
    claimed = "SELECT id, size FROM jobs WHERE kind = 'solve' AND size > 0 ORDER BY id"
    assert site.rows(stored) == site.rows(claimed), "the jobs and their results do not add up"
    listed = {f"{n}.pdb": sha for n, sha in site.rows("SELECT name, sha256 FROM pattern_databases")}
    assert listed.items() <= expected.items(), "a table in the manifest differs"
    # A table that was damaged after its last use is only replaced when it is next wanted.
    for tables in work.tables:
        site.run(f"pdb build {tables}", broker=None)
    found = fingerprint(site, work)
    changed = [name for name in found | expected if found.get(name) != expected.get(name)]
    assert not changed, f"the tables or results differ from an undisturbed run's: {changed}"


def _audit_output(commands: Iterable[Running]) -> None:
    crashes = [each.err for each in commands if re.search("Traceback|raised unexpected", each.err)]
    assert not crashes, crashes[0]


@contextmanager
def undisturbed(work: Work) -> Iterator[tuple[Work, Fingerprint]]:
    """The work with its given store made, and what it comes to."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        given = stack.enter_context(Site(Path(folder, "given")))
        for line in work.given:
            given.run(line)
        steps = {
            name: step._replace(line=step.line.format(given=given.settings["db"]))
            for name, step in work.steps.items()
        }
        work = work._replace(steps=steps)
        if work.given:
            yield work, fingerprint(given, work)
            return
        site = stack.enter_context(Site(Path(folder)))
        for line, status in dict.fromkeys(_unsharded(work)):
            site.run(line, status=status)
        yield work, fingerprint(site, work)


def _unsharded(work: Work) -> Iterator[tuple[str, int]]:
    for name, step in work.steps.items():
        if name != "merge":
            yield step.line.partition(" --shard")[0], step.status


@contextmanager
def _stage(work: Work, mode: str, store: str, rng: random.Random) -> Iterator[Round]:
    with ExitStack() as stack:
        if work.hard_nodes:
            stack.enter_context(mock.patch.dict(forking.REPLACED, {_HARD_NODES: work.hard_nodes}))
        disk = stack.enter_context(small_disk(700)) if IS_PRIVILEGED else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=disk)))
        redis = stack.enter_context(Redis()) if mode == "celery" else None
        postgres = stack.enter_context(Postgres(disk)) if store == "postgresql" else None
        settings = {"db": postgres.url(postgres.new_database())} if postgres else {}
        stores = {step.store: {"db": folder / step.store} for step in work.steps.values()}
        main = settings | {"broker": redis and redis.url()}
        sites = {
            name: stack.enter_context(Site(folder, lease=LEASE, **own))
            for name, own in (stores | {MAIN: main}).items()
        }
        yield Round(work, sites, rng, disk, redis, postgres)


class Tally(NamedTuple):
    struck: Counter[str]
    repeated_jobs: int
    """How many had to be claimed again, which shows that the faults met work in progress."""
    repeated_pieces: int


def run(work: Work, mode: str, store: str, count: int, seed: int, expected: Fingerprint) -> Tally:
    """Play rounds until `count` faults have struck. The seed fixes their order, not their aim.

    A few faults may all miss the running jobs, which proves little, so then more are played.
    """
    rng, struck = random.Random(f"{seed} {mode} {store}"), Counter[str]()
    order, repeated, pieces = None, 0, 0
    while struck.total() < (count if repeated or work.given else 4 * count):
        with _stage(work, mode, store, rng) as staged:
            names = [fault.__name__ for fault in staged.faults()]
            order = order or itertools.cycle(["outlive_lease", *rng.sample(names, len(names))])
            struck += staged.play(order, count - struck.total() % count)
            audit(staged.site, work, expected)
            _audit_output(staged.started)
            again = "SELECT count(*), count(parent_id) FROM jobs WHERE epoch > 1"
            [(jobs, of_pieces)] = staged.site.rows(again)
            repeated, pieces = repeated + jobs, pieces + of_pieces
    return Tally(struck, repeated, pieces)


@click.command()
@click.option("--faults", default=200, help="How many to inject in each work, over its setups.")
@click.option("--work", "works", type=click.Choice(list(WORKS)), multiple=True, default=list(WORKS))
@click.option("--seed", default=1)
def main(faults: int, works: tuple[str, ...], seed: int) -> None:
    """Check that no fault changes a table or a result."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    Site.forks = True  # or most of the time would go to starting Python again
    total = 0
    for name in works:
        with undisturbed(WORKS[name]) as (work, expected):
            # A merge alone makes no jobs, so Celery has no part in it.
            setups = [each for each in SETUPS if each[0] == "local" or not work.given]
            for mode, store in setups:
                tally = run(work, mode, store, -(-faults // len(setups)), seed, expected)
                total += tally.struck.total()
                kinds = (f"{count} {fault}" for fault, count in sorted((+tally.struck).items()))
                print(f"{name}, {mode} on {store}: {', '.join(kinds)}")
                repeated = f"{tally.repeated_jobs} jobs, {tally.repeated_pieces} being pieces"
                print(f"  repeated: {repeated}", flush=True)
    print(f"{total} faults; every table and result equals the undisturbed run's")


if __name__ == "__main__":
    main()
