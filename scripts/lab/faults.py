"""The fault run: label datasets while real processes and servers are killed, frozen and starved,
and require the same tables and labels as an undisturbed run.
"""

import hashlib
import itertools
import random
import re
import signal
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from scripts.lab.disk import IS_PRIVILEGED, small_disk
from scripts.lab.rounds import LEASE, Round, Work
from scripts.lab.servers import Postgres, Redis
from scripts.lab.site import Site

SETUPS = tuple(itertools.product(("local", "celery"), ("sqlite", "postgresql")))


_COSTS = "dataset, number, state, status, CAST(optimal_cost AS integer)"
WORKS = {
    "tiles": Work(
        "--puzzle 4x4 --tiles 1-4 --tiles 5-8 --tiles 9-15",
        500,
        "--puzzle 3x3",
        f"{_COSTS}, solution, generated",
    ),
    # The table is weak enough for hard states, whose pieces race to a solution.
    "puzzles": Work(
        "--puzzle topspin-16-4 --tiles 1-4",
        2,
        "--puzzle hanoi-11 --tiles 1-11",
        _COSTS,
        has_pieces=True,
    ),
}

_INJECTED = re.compile(r"process \d+ on .* died|worker .* stopped answering")

Fingerprint = dict[str, str]


def fingerprint(site: Site, work: Work) -> Fingerprint:
    labels = site.rows(f"SELECT {work.columns} FROM labels ORDER BY dataset, number")
    files = {path.name: path.read_bytes() for path in site.tables.glob("*.pdb")}
    contents = files | {"labels": repr(labels).encode()}
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def audit(site: Site, work: Work, expected: Fingerprint) -> None:
    strays = [e for (e,) in site.rows("SELECT error FROM jobs") if e and not _INJECTED.match(e)]
    assert not strays, f"a job met an error that was not injected: {strays[0]}"
    stored = "SELECT job_id, count(*) FROM runs GROUP BY job_id ORDER BY job_id"
    claimed = "SELECT id, size FROM jobs WHERE size > 0 ORDER BY id"
    assert site.rows(stored) == site.rows(claimed), "the jobs and their results do not add up"
    listed = {f"{n}.pdb": sha for n, sha in site.rows("SELECT name, sha256 FROM pattern_databases")}
    assert listed.items() <= expected.items(), "a table in the manifest differs"
    # A table that was damaged after its last use is only replaced when it is next wanted.
    for tables in (each for each in (work.deep, work.wide) if "--tiles" in each):
        site.run(f"pdb build {tables}", broker=None)
    assert fingerprint(site, work) == expected, (
        "the tables or labels differ from an undisturbed run's"
    )
    crashes = [
        each.err for each in site.started if re.search("Traceback|raised unexpected", each.err)
    ]
    assert not crashes, crashes[0]


def undisturbed(work: Work) -> Fingerprint:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        for line in work.commands.values():
            site.run(line)
        return fingerprint(site, work)


@contextmanager
def _stage(work: Work, mode: str, store: str, rng: random.Random) -> Iterator[Round]:
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk(700)) if IS_PRIVILEGED else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=disk)))
        redis = stack.enter_context(Redis()) if mode == "celery" else None
        postgres = stack.enter_context(Postgres(disk)) if store == "postgresql" else None
        settings = {"db": postgres.url(postgres.new_database())} if postgres else {}
        site = stack.enter_context(
            Site(folder, lease=LEASE, broker=redis and redis.url(), **settings)
        )
        yield Round(work, site, rng, disk, redis, postgres)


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
    while struck.total() < (count if repeated else 4 * count):
        with _stage(work, mode, store, rng) as staged:
            names = [fault.__name__ for fault in staged.faults()]
            order = order or itertools.cycle(["outlive_lease", *rng.sample(names, len(names))])
            struck += staged.play(order, count - struck.total() % count)
            audit(staged.site, work, expected)
            again = "SELECT count(*), count(parent_id) FROM jobs WHERE epoch > 1"
            [(jobs, of_pieces)] = staged.site.rows(again)
            repeated, pieces = repeated + jobs, pieces + of_pieces
    return Tally(struck, repeated, pieces)


@click.command()
@click.option(
    "--faults", default=120, help="How many to inject in each work, over the four setups."
)
@click.option("--work", "works", type=click.Choice(list(WORKS)), multiple=True, default=list(WORKS))
@click.option("--seed", default=1)
def main(faults: int, works: tuple[str, ...], seed: int) -> None:
    """Check that no fault changes a table or a label."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    total = 0
    for name in works:
        expected = undisturbed(WORKS[name])
        for mode, store in SETUPS:
            tally = run(WORKS[name], mode, store, -(-faults // len(SETUPS)), seed, expected)
            total += tally.struck.total()
            struck = ", ".join(f"{count} {fault}" for fault, count in sorted(tally.struck.items()))
            print(f"{name}, {mode} on {store}: {struck}")
            print(f"  repeated: {tally.repeated_jobs} jobs, {tally.repeated_pieces} being pieces")
    print(f"{total} faults; every table and label equals the undisturbed run's")


if __name__ == "__main__":
    main()
