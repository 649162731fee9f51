"""Every world by its domain's name."""

import json
from collections.abc import Callable

from pipeline.search.domains.graph.world import GraphWorld
from pipeline.search.domains.grid.world import GridWorld
from pipeline.search.domains.knapsack.world import KnapsackWorld
from pipeline.search.domains.plugin.world import PluginWorld
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.domains.tsp.world import TspWorld
from pipeline.search.plugins import Plugins
from pipeline.search.world import World

WORLDS: dict[str, Callable[..., World]] = {
    world.domain: world
    for world in (TileWorld, GridWorld, GraphWorld, KnapsackWorld, TspWorld, PluginWorld)
}


def load_world(text: str, plugins: Plugins | None = None) -> World:
    """The world that gave `text` from `dumps`."""
    settings = json.loads(text)
    domain = settings.pop("domain")
    if domain == PluginWorld.domain:
        settings["plugins"] = plugins or Plugins()
    return WORLDS[domain](**settings)
