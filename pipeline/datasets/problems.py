"""From the options that describe a problem to its world, and from its files to instances."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path

from pipeline.datasets.entry import Entry
from pipeline.datasets.formats import boards, graphs, grids, knapsacks, states, tsplib
from pipeline.datasets.formats.detection import records_of
from pipeline.datasets.formats.records import STATE_HEADINGS
from pipeline.datasets.formats.streams import as_files
from pipeline.datasets.formats.text import located
from pipeline.errors import InputError
from pipeline.search.domains.graph.world import GraphWorld
from pipeline.search.domains.grid.world import GridWorld
from pipeline.search.domains.knapsack.world import KnapsackWorld
from pipeline.search.domains.plugin.world import PluginWorld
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
        if stray := given - _OPTIONS_OF.get(kind, set()) - {"domain"}:
            raise InputError(f"--{min(stray)} does not apply to the domain {kind}")
        if self.size and (self.map or self.graph):
            raise InputError("--size is for a generated map or graph, not one from a file")
        return kind


def make_world(options: ProblemOptions, seed: int, plugins: Plugins) -> World:
    """`seed` is that of a generated map or graph."""
    match options.kind:
        case "tiles" if options.puzzle:
            return TileWorld(options.puzzle, options.goal)
        case "tiles":
            raise InputError("give --puzzle RxC, or another kind of problem with --domain")
        case "grid" if options.map:
            return grids.read_map(options.map, options.connectivity)
        case "grid":
            rows, columns = _size(options, "64x64")
            return GridWorld.generate(rows, columns, seed, connectivity=options.connectivity or 4)
        case "graph" if options.graph:
            details = options.directed, options.goal, options.estimates, options.coordinates
            return graphs.read_graph(options.graph, *details)
        case "graph" if options != ProblemOptions("graph", size=options.size):
            raise InputError("a generated graph takes only --size; for the rest, give --graph FILE")
        case "graph":
            return GraphWorld.generate(_size(options, "1000")[0], seed)
        case "knapsack":
            return KnapsackWorld(_size(options, "20")[0])
        case "tsp":
            return TspWorld(_size(options, "10")[0])
    return PluginWorld(str(options.domain), plugins)


@contextmanager
def read_instances(
    options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
) -> Iterator[tuple[World, Iterator[Entry]]]:
    if options.size:
        raise InputError("--size is for generated instances, not those from a file")
    if options.kind in ("grid", "graph") and not (options.map or options.graph):
        raise InputError("routes from a file need their --map FILE or --graph FILE")
    with as_files(paths) as files:
        if options.kind == "tiles":
            yield boards.read_boards(files, options.puzzle, options.goal)
        elif options.kind in ("knapsack", "tsp"):
            world = _whole_problems(options.kind, files[0])[0]
            yield world, (e for path in files for e in _alike(options.kind, path, world))
        else:
            world = make_world(options, 0, plugins)
            yield world, (e for path in files for e in _routes_or_states(path, world))


def _whole_problems(kind: str, path: Path) -> tuple[World, Iterator[Entry]]:
    """Knapsacks or tours: a table of them, or one in its field's usual format."""
    world: World
    if not (records := records_of(path, STATE_HEADINGS)):
        read = knapsacks.read_knapsack if kind == "knapsack" else tsplib.read_tsplib
        world, (state, expected) = read(path)
        return world, iter([Entry(state, expected, path.name)])
    first = list(itertools.islice(records, 1))
    stated = _STATED_SIZE.fullmatch(str(first[0].puzzle)) if first else None
    with located(path):
        if kind == "knapsack":
            world = KnapsackWorld(int(stated[1])) if stated else KnapsackWorld()
        else:
            world = TspWorld(int(stated[1]), rounded=bool(stated[2])) if stated else TspWorld()
    return world, states.read_states(path, itertools.chain(first, records), world)


def _alike(kind: str, path: Path, world: World) -> Iterator[Entry]:
    own, entries = _whole_problems(kind, path)
    if own.settings().get("rounded") != world.settings().get("rounded"):
        raise InputError(f"{path}: its distances are not rounded as those of the first file are")
    return entries


def _routes_or_states(path: Path, world: World) -> Iterator[Entry]:
    if not (records := records_of(path, STATE_HEADINGS)):
        start = [str(record.state) for record in itertools.islice(states.state_lines(path), 20)]
        if isinstance(world, GridWorld) and grids.are_scenarios(path, start):
            return itertools.starmap(Entry, grids.read_scenarios(path, world))
        is_table = isinstance(world, GraphWorld) and graphs.are_routes(path, start)
        records = graphs.read_routes(path) if is_table else states.state_lines(path)
    return states.read_states(path, records, world)


def _size(options: ProblemOptions, default: str) -> list[int]:
    parts = (options.size or default).lower().split("x")
    if len(parts) != len(default.split("x")) or not all(
        re.fullmatch("[0-9]{1,9}", p) for p in parts
    ):
        raise InputError(
            f"--size {options.size} does not fit a {options.kind}; try --size {default}"
        )
    return list(map(int, parts))
