"""From the options that choose a dataset's instances to its source."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from db.migrate import open_database
from db.ranges import spell
from pipeline.datasets import depths, exclusion, sources
from pipeline.datasets.depths import Filter, Quota
from pipeline.datasets.others import Pool
from pipeline.datasets.sources import Source, space_of
from pipeline.datasets.walks import settings_in, walks
from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.domain import Domain
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain, read_instances
from pipeline.search.plugins import Plugins

LONGEST_WALK = 10_000

_CHUNK = 5000
_MOST_DRAWS_A_ROW = 100


@dataclass(frozen=True)
class Sampling:
    """Each is named as on the command line."""

    sample: int | None = None
    everything: bool = False
    files: tuple[Path, ...] = ()
    within: int | None = None
    per_depth: int | None = None
    seed: int | None = None
    walk: range | None = None
    backtrack: bool | None = None
    depths: range | None = None
    pool: str | None = None
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        kinds = self.sample, self.everything, self.files, self.within is not None, self.per_depth
        if sum(map(bool, kinds)) != 1:
            raise InputError(
                "give one of --sample N, --all, --from FILE, --within DEPTH and --per-depth N"
            )
        for option, value, needed, other in (
            ("--seed", self.seed, "--sample or --per-depth", self.sample or self.per_depth),
            ("--walk", self.walk, "--sample", self.sample),
            ("--backtrack", self.backtrack, "--walk", self.walk),
            ("--depths", self.depths, "--per-depth", self.per_depth),
            ("--pool", self.pool, "--per-depth", self.per_depth),
        ):
            if value is not None and not other:
                raise InputError(f"{option} goes with {needed}")
        if self.walk and self.walk[-1] > LONGEST_WALK:
            raise InputError(f"a walk has at most {LONGEST_WALK:,} moves")


@contextmanager
def open_source(
    name: str, asked: Sampling, problem: ProblemOptions, plugins: Plugins, address: str
) -> Iterator[Source]:
    """`address` is that of the database, which is opened only for --exclude and --pool."""
    seed, notes = asked.seed or 0, list[str]()
    with ExitStack() as stack:
        if asked.files:
            domain, entries = stack.enter_context(read_instances(problem, asked.files, plugins))
        else:
            domain = make_domain(problem, seed, plugins)
        allowed: Filter = iter
        pool = None
        if asked.exclude or asked.pool:
            database = stack.enter_context(closing(open_database(address)))
            if asked.exclude:
                allowed = exclusion.Exclusion(database, name, asked.exclude, domain)
            if asked.pool:
                pool = Pool(database, asked.pool, domain, space_of(domain, "--per-depth"))

        if asked.files:
            kind, entries = "file", allowed(entries)
        elif asked.within is not None:
            kind, notes = "within", [f"every {domain.noun} to depth {asked.within}"]
            entries = allowed(depths.within(space_of(domain, "--within"), asked.within))
        elif asked.per_depth:
            kind = f"per-depth {spell(asked.depths)}" if asked.depths else "per-depth"
            kind += f" from {pool.name!r}" if pool else ""
            space = space_of(domain, "--per-depth")
            quota = Quota(space, domain.noun, asked.per_depth, asked.depths, seed, pool, allowed)
            entries, notes = quota.draw()
        else:
            plain = _plain(asked, domain)
            if not asked.exclude:
                yield plain
                return
            kind, entries, notes = plain.kind, _excluding(plain, allowed), list(plain.notes)

        if asked.exclude:
            kind += exclusion.suffix(asked.exclude)
        source = stack.enter_context(sources.spooled(domain, kind, entries, asked.sample or 0))
        if asked.sample and source.size < asked.sample:
            raise InputError(
                f"found only {source.size:,} instances that are not excluded, not {asked.sample:,}"
            )
        is_seeded = asked.sample or asked.per_depth
        yield replace(source, seed=seed if is_seeded else None, notes=tuple(notes))


def _plain(asked: Sampling, domain: Domain) -> Source:
    """A source that can be read at any place without drawing what comes before."""
    size, seed = asked.sample, asked.seed or 0
    if size and asked.walk:
        return walks(domain, size, seed, asked.walk, bool(asked.backtrack))
    return sources.sample(domain, size, seed) if size else sources.every_state(domain)


def _excluding(plain: Source, allowed: Filter) -> Iterator[NewInstance]:
    """A sample goes on along its sequence until it is full."""
    domain, draws = plain.domain, _MOST_DRAWS_A_ROW * plain.size
    if settings_in(plain.kind):
        draws += _CHUNK
    elif domain.space:
        draws = domain.size or draws
    chunks = (plain.entries(start, min(start + _CHUNK, draws)) for start in range(0, draws, _CHUNK))
    return islice(allowed(chain.from_iterable(chunks)), plain.size)
