"""From the options that describe a problem to its world, and from its files to instances."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from pipeline.datasets.entry import Entry
from pipeline.datasets.formats import boards, graphs, grids, instances, knapsacks, routes, tsplib
from pipeline.datasets.formats.reading import InputFile, Reading
from pipeline.datasets.formats.streams import as_files
from pipeline.datasets.formats.text import located
from pipeline.errors import InputError
from pipeline.search.domains.graph.world import GraphWorld
from pipeline.search.domains.grid.world import WATER, GridWorld
from pipeline.search.domains.knapsack.world import KnapsackWorld
from pipeline.search.domains.plugin.world import PluginWorld
from pipeline.search.domains.tiles.notation import infer_shape
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.domains.tsp.world import TspWorld
from pipeline.search.plugins import Plugins, file_of
from pipeline.search.world import World, listed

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


def make_world(options: ProblemOptions, seed: int, plugins: Plugins) -> World:
    """For sampling. `seed` is that of a generated map or graph."""
    world = _world(options, seed, plugins)
    options.reading.require_hints_used()
    return world.land() if isinstance(world, GridWorld) else world


def typed_instance(options: ProblemOptions, text: str, plugins: Plugins) -> tuple[World, str]:
    """With no text, it is the route whose ends a maze marks."""
    if options.kind == "tiles":
        options = replace(options, puzzle=options.puzzle or infer_shape(text))
    world = _world(options, 0, plugins)
    options.reading.require_hints_used()
    if not isinstance(world, GridWorld):
        return world, world.parse_state(text)
    world.require_open_ends(state := world.parse_state(text or world.marked_route()))
    return world, state


@contextmanager
def read_instances(
    options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
) -> Iterator[tuple[World, Iterator[Entry]]]:
    if options.size:
        raise InputError("--size is for generated instances, not those from a file")
    if options.kind in ("grid", "graph") and not (options.map or options.graph):
        raise InputError("routes from a file need their --map FILE or --graph FILE")

    def then_check_hints(entries: Iterator[Entry]) -> Iterator[Entry]:
        yield from entries
        options.reading.require_hints_used()

    def files() -> Iterator[InputFile]:
        return (InputFile(path, options.reading) for path in copies)

    world: World
    with as_files(paths) as copies:
        if options.kind == "tiles":
            world, entries = boards.read_boards(
                copies, options.puzzle, options.goal, options.reading
            )
        elif options.kind in ("knapsack", "tsp"):
            world = _whole_problems(options.kind, next(files()))[0]
            entries = (entry for file in files() for entry in _alike(options.kind, file, world))
        else:
            world = _world(options, 0, plugins)
            if isinstance(world, GridWorld) and not _meets_water(files(), world):
                world = world.land()
            entries = (entry for file in files() for entry in _routes_or_states(file, world))
        yield world, then_check_hints(entries)


def _world(options: ProblemOptions, seed: int, plugins: Plugins) -> World:
    match options.kind:
        case "tiles" if options.puzzle:
            return TileWorld(options.puzzle, options.goal)
        case "tiles":
            raise InputError("give --puzzle RxC, or another kind of problem with --domain")
        case "grid" if options.map:
            with as_files([options.map]) as (path,):
                return grids.read_map(path, options.connectivity, options.reading)
        case "grid":
            rows, columns = _size(options, "64x64")
            return GridWorld.generate(rows, columns, seed, connectivity=options.connectivity or 4)
        case "graph" if options.graph:
            return _graph(options, options.graph)
        case "graph" if options != ProblemOptions("graph", size=options.size):
            raise InputError("a generated graph takes only --size; for the rest, give --graph FILE")
        case "graph":
            return GraphWorld.generate(_size(options, "1000")[0], seed)
        case "knapsack":
            return KnapsackWorld(_size(options, "20")[0])
        case "tsp":
            return TspWorld(_size(options, "10")[0])
    return PluginWorld(str(options.domain), plugins)


def _graph(options: ProblemOptions, path: Path) -> GraphWorld:
    with (
        as_files([path, *options.estimates]) as (edges, *estimates),
        as_files([options.coordinates] if options.coordinates else []) as points,
    ):
        details = options.directed, options.goal, estimates, next(iter(points), None)
        return graphs.read_graph(edges, *details, options.reading)


def _whole_problems(kind: str, file: InputFile) -> tuple[World, Iterator[Entry]]:
    """Knapsacks or tours: a table of them, or a file in their field's usual format."""
    world: World
    if table := instances.table_of_states(file, None):
        records = instances.table_records(table)
    elif instances.has_lone_heading(file):
        records = instances.line_records(
            file, KnapsackWorld() if kind == "knapsack" else TspWorld()
        )
    elif kind == "knapsack":
        entries = list(knapsacks.read_knapsacks(file))
        return KnapsackWorld(entries[0].state.count("/")), iter(entries)
    else:
        world, (state, expected) = tsplib.read_tsplib(file.path, file.reading)
        return world, iter([Entry(state, expected, file.path.name)])
    first = list(itertools.islice(records, 1))
    stated = _STATED_SIZE.fullmatch(str(first[0].puzzle)) if first else None
    with located(file.path):
        if kind == "knapsack":
            world = KnapsackWorld(int(stated[1])) if stated else KnapsackWorld()
        else:
            world = TspWorld(int(stated[1]), rounded=bool(stated[2])) if stated else TspWorld()
    return world, instances.entries_of(file, itertools.chain(first, records), world)


def _alike(kind: str, file: InputFile, world: World) -> Iterator[Entry]:
    own, entries = _whole_problems(kind, file)
    if own.settings().get("rounded") != world.settings().get("rounded"):
        raise file.fault(None, "its distances are not rounded as those of the first file are")
    return entries


def _routes_or_states(file: InputFile, world: World) -> Iterator[Entry]:
    if isinstance(world, GridWorld):
        return routes.read_on_map(file, world)
    if isinstance(world, GraphWorld):
        return routes.read_in_graph(file, world)
    return instances.read_states(file, world)


def _meets_water(files: Iterator[InputFile], world: GridWorld) -> bool:
    """To routes on land, water is a wall, and a dataset of them is stored with it as one."""
    states = (entry.state for file in files for entry in routes.read_on_map(file, world))
    has_water = any(WATER in row for row in world.rows)
    return has_water and any(WATER in world.terrain_at_ends(state) for state in states)


def _size(options: ProblemOptions, default: str) -> list[int]:
    parts = (options.size or default).lower().split("x")
    if len(parts) != len(default.split("x")) or not all(
        re.fullmatch("[0-9]{1,9}", p) for p in parts
    ):
        raise InputError(
            f"--size {options.size} does not fit a {options.kind}; try --size {default}"
        )
    return list(map(int, parts))
