"""From the options that describe a problem to its domain, and from its files to instances."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from pipeline.errors import InputError
from pipeline.files import instances
from pipeline.files.entry import Entry
from pipeline.files.reading import InputFile, Reading
from pipeline.files.streams import as_files
from pipeline.files.text import located
from pipeline.search.domain import Domain
from pipeline.search.domains.graph.domain import GraphDomain
from pipeline.search.domains.graph.files import graphs, routes
from pipeline.search.domains.grid import files as grids
from pipeline.search.domains.grid.domain import WATER, GridDomain
from pipeline.search.domains.knapsack import files as knapsacks
from pipeline.search.domains.knapsack.domain import KnapsackDomain
from pipeline.search.domains.plugin.domain import PluginDomain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.files import boards
from pipeline.search.domains.tiles.notation import infer_shape
from pipeline.search.domains.tsp.domain import TspDomain
from pipeline.search.domains.tsp.files import tsplib
from pipeline.search.plugins import Plugins, file_of
from pipeline.text import listed

_STATED_SIZE = re.compile(r"([0-9]{1,9}) (?:items|cities)(, rounded)?")
_OPTIONS_OF = {
    "tiles": {"puzzle", "goal"},
    "grid": {"map", "size", "connectivity"},
    "graph": {"graph", "size", "goal", "directed", "estimates", "coordinates"},
    "knapsack": {"size"},
    "tsp": {"size"},
}


@dataclass(frozen=True)
class ProblemOptions:
    """Each is named as on the command line."""

    domain: str | None = None
    puzzle: str | None = None
    goal: str | None = None
    map: Path | None = None
    connectivity: int | None = None
    graph: Path | None = None
    directed: bool | None = None
    estimates: tuple[Path, ...] = ()
    coordinates: Path | None = None
    size: str | None = None
    reading: Reading = field(default_factory=Reading, compare=False)
    """How to read the files, and afterwards what was read."""

    @property
    def kind(self) -> str:
        """The domain that is named or implied, once the other options are seen to fit it."""
        kind = self.domain or ("grid" if self.map else "graph" if self.graph else "tiles")
        if file_of(kind):
            kind = "plugin"
        elif kind not in _OPTIONS_OF:
            raise InputError(
                f"unknown domain {kind!r}; use {listed([*_OPTIONS_OF, 'FILE.py:CLASS'])}"
            )
        given = {f.name for f in fields(self) if getattr(self, f.name) not in (None, ())}
        if stray := given - _OPTIONS_OF.get(kind, set()) - {"domain", "reading"}:
            raise InputError(f"--{min(stray)} does not apply to the domain {kind}")
        if self.size and (self.map or self.graph):
            raise InputError("--size is for a generated map or graph, not one from a file")
        return kind


def make_domain(options: ProblemOptions, seed: int, plugins: Plugins) -> Domain:
    """For sampling. `seed` is that of a generated map or graph."""
    domain = _domain(options, seed, plugins)
    options.reading.require_hints_used()
    return domain.land() if isinstance(domain, GridDomain) else domain


def typed_instance(options: ProblemOptions, text: str, plugins: Plugins) -> tuple[Domain, str]:
    """With no text, it is the route whose ends a maze marks."""
    if options.kind == "tiles":
        options = replace(options, puzzle=options.puzzle or infer_shape(text))
    domain = _domain(options, 0, plugins)
    options.reading.require_hints_used()
    if not isinstance(domain, GridDomain):
        return domain, domain.parse_state(text)
    domain.require_open_ends(state := domain.parse_state(text or domain.marked_route()))
    return domain, state


@contextmanager
def read_instances(
    options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
) -> Iterator[tuple[Domain, Iterator[Entry]]]:
    if options.size:
        raise InputError("--size is for generated instances, not those from a file")
    if options.kind in ("grid", "graph") and not (options.map or options.graph):
        raise InputError("routes from a file need their --map FILE or --graph FILE")

    def then_check_hints(entries: Iterator[Entry]) -> Iterator[Entry]:
        yield from entries
        options.reading.require_hints_used()

    def files() -> Iterator[InputFile]:
        return (InputFile(path, options.reading) for path in copies)

    domain: Domain
    with as_files(paths) as copies:
        if options.kind == "tiles":
            domain, entries = boards.read_boards(
                copies, options.puzzle, options.goal, options.reading
            )
        elif options.kind in ("knapsack", "tsp"):
            domain = _whole_problems(options.kind, next(files()))[0]
            entries = (entry for file in files() for entry in _alike(options.kind, file, domain))
        else:
            domain = _domain(options, 0, plugins)
            if isinstance(domain, GridDomain) and not _meets_water(files(), domain):
                domain = domain.land()
            entries = (entry for file in files() for entry in _routes_or_states(file, domain))
        yield domain, then_check_hints(entries)


def _domain(options: ProblemOptions, seed: int, plugins: Plugins) -> Domain:
    match options.kind:
        case "tiles" if options.puzzle:
            return TileDomain(options.puzzle, options.goal)
        case "tiles":
            raise InputError("give --puzzle RxC, or another kind of problem with --domain")
        case "grid" if options.map:
            with as_files([options.map]) as (path,):
                return grids.read_map(path, options.connectivity, options.reading)
        case "grid":
            rows, columns = _size(options, "64x64")
            return GridDomain.generate(rows, columns, seed, connectivity=options.connectivity or 4)
        case "graph" if options.graph:
            return _graph(options, options.graph)
        case "graph" if options != ProblemOptions("graph", size=options.size):
            raise InputError("a generated graph takes only --size; for the rest, give --graph FILE")
        case "graph":
            return GraphDomain.generate(_size(options, "1000")[0], seed)
        case "knapsack":
            return KnapsackDomain(_size(options, "20")[0])
        case "tsp":
            return TspDomain(_size(options, "10")[0])
    return PluginDomain(str(options.domain), plugins)


def _graph(options: ProblemOptions, path: Path) -> GraphDomain:
    with (
        as_files([path, *options.estimates]) as (edges, *estimates),
        as_files([options.coordinates] if options.coordinates else []) as points,
    ):
        details = options.directed, options.goal, estimates, next(iter(points), None)
        return graphs.read_graph(edges, *details, options.reading)


def _whole_problems(kind: str, file: InputFile) -> tuple[Domain, Iterator[Entry]]:
    """Knapsacks or tours: a table of them, or a file in their field's usual format."""
    domain: Domain
    if table := instances.table_of_states(file, None):
        records = instances.table_records(table)
    elif instances.has_lone_heading(file):
        records = instances.line_records(
            file, KnapsackDomain() if kind == "knapsack" else TspDomain()
        )
    elif kind == "knapsack":
        entries = list(knapsacks.read_knapsacks(file))
        return KnapsackDomain(entries[0].state.count("/")), iter(entries)
    else:
        domain, (state, expected) = tsplib.read_tsplib(file.path, file.reading)
        return domain, iter([Entry(state, expected, file.path.name)])
    first = list(itertools.islice(records, 1))
    stated = _STATED_SIZE.fullmatch(str(first[0].puzzle)) if first else None
    with located(file.path):
        if kind == "knapsack":
            domain = KnapsackDomain(int(stated[1])) if stated else KnapsackDomain()
        else:
            domain = TspDomain(int(stated[1]), rounded=bool(stated[2])) if stated else TspDomain()
    return domain, instances.entries_of(file, itertools.chain(first, records), domain)


def _alike(kind: str, file: InputFile, domain: Domain) -> Iterator[Entry]:
    own, entries = _whole_problems(kind, file)
    if own.settings().get("rounded") != domain.settings().get("rounded"):
        raise file.fault(None, "its distances are not rounded as those of the first file are")
    return entries


def _routes_or_states(file: InputFile, domain: Domain) -> Iterator[Entry]:
    if isinstance(domain, GridDomain):
        return routes.read_on_map(file, domain)
    if isinstance(domain, GraphDomain):
        return routes.read_in_graph(file, domain)
    return instances.read_states(file, domain)


def _meets_water(files: Iterator[InputFile], domain: GridDomain) -> bool:
    """To routes on land, water is a wall, and a dataset of them is stored with it as one."""
    states = (entry.state for file in files for entry in routes.read_on_map(file, domain))
    has_water = any(WATER in row for row in domain.rows)
    return has_water and any(WATER in domain.terrain_at_ends(state) for state in states)


def _size(options: ProblemOptions, default: str) -> list[int]:
    parts = (options.size or default).lower().split("x")
    if len(parts) != len(default.split("x")) or not all(
        re.fullmatch("[0-9]{1,9}", p) for p in parts
    ):
        raise InputError(
            f"--size {options.size} does not fit a {options.kind}; try --size {default}"
        )
    return list(map(int, parts))
