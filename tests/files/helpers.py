import gzip

from pipeline.files.reading import Hint, Reading
from pipeline.search.domains.graph.files.graphs import read_graph
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import read_instances

SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "comment": lambda text: f"# made by me\n{text}# the end",
    "title": lambda text: f"Homework\n\n{text}",
    "semicolons": lambda text: text.replace(",", ";"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def reading(options=""):
    """From text such as `--header no --column cost=km`."""
    return Reading([Hint(*each.strip().split(" ", 1)) for each in options.split("--")[1:]])


def arcs(path, options="", **details):
    domain = read_graph(path, reading=reading(options), **details)
    return {
        (source, target): cost
        for a, source in enumerate(domain.places)
        for b, target in enumerate(domain.places)
        if (cost := domain.cost_between(a, b)) < float("inf")
    }


def both_ways(edges):
    return edges | {(b, a): cost for (a, b), cost in edges.items()}


def tour(path, reading=None):
    problem = ProblemOptions(domain="tsp", reading=reading or Reading())
    with read_instances(problem, [path], {}) as (domain, entries):
        ((state, *_),) = entries
    return domain, state


def instances(path, options="", plugins=None, **problem):
    problem = ProblemOptions(**problem, reading=reading(options))
    with read_instances(problem, [path], plugins or {}) as (_, entries):
        return [entry[:3] for entry in entries]
