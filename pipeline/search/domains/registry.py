"""Every domain by its domain's name."""

import json
from collections.abc import Callable

from pipeline.search.domain import Domain
from pipeline.search.domains.graph.domain import GraphDomain
from pipeline.search.domains.grid.domain import GridDomain
from pipeline.search.domains.knapsack.domain import KnapsackDomain
from pipeline.search.domains.plugin.domain import PluginDomain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tsp.domain import TspDomain
from pipeline.search.plugins import Plugins

DOMAINS: dict[str, Callable[..., Domain]] = {
    domain.name: domain
    for domain in (TileDomain, GridDomain, GraphDomain, KnapsackDomain, TspDomain, PluginDomain)
}


def load_domain(text: str, plugins: Plugins | None = None) -> Domain:
    """The domain that gave `text` from `dumps`."""
    settings = json.loads(text)
    name = settings.pop("domain")
    if name == PluginDomain.name:
        settings["plugins"] = plugins or Plugins()
    return DOMAINS[name](**settings)
