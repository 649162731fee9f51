"""Tell a class's rules from its heuristics, in its source and without running it.

A heuristic that is wrongly taken for a rule only costs a new labelling, so every doubt is settled
that way.
"""

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from pipeline.search.plugins.blind_spots import running_nodes

HEURISTIC = "heuristic_"

_ANY = "*"
"""Stands for every name, and for the comments and docstrings too."""
_REFLECTIVE_FUNCTIONS = {"dir", "eval", "exec", "getattr", "globals", "hasattr", "locals", "vars"}
_REFLECTIVE_NAMES = {
    *("__code__", "__dict__", "__dir__", "__doc__", "__getattribute__", "__loader__"),
    *("attrgetter", "builtins", "inspect", "linecache", "metaclass", "methodcaller"),
}
_PLAIN_DECORATOR = r"staticmethod|classmethod|(functools\.)?(cache|lru_cache(\([\w=]*\))?)"


class Outline(NamedTuple):
    """Digests that ignore comments, docstrings and layout."""

    rules: str
    heuristics: dict[str, str]
    """For each heuristic that the rules do not call, a digest of it and those that it calls."""


def heuristic_name(method: str) -> str:
    return method.removeprefix(HEURISTIC).replace("_", "-")


def outline(source: bytes, vouched: str | None = None) -> Outline:
    """Raises SyntaxError or ValueError if `source` is not Python."""
    tree, whole = _without_docstrings(ast.parse(source)), hashlib.sha256(source).hexdigest()
    methods = defaultdict[str, list[ast.AST]](list)
    for kind in (node for node in tree.body if isinstance(node, ast.ClassDef)):
        for method in filter(_is_inert_heuristic, list(kind.body)):
            kind.body.remove(method)
            owned = ast.parse(f"class {kind.name}: pass").body[0]
            vars(owned)["body"] = [method]
            methods[heuristic_name(vars(method)["name"])].append(owned)

    def reach(roots: list[ast.AST], names: set[str]) -> tuple[str, set[str]]:
        """The digest of some code with every heuristic that it leads to, and their names."""
        nodes = roots + [node for name in sorted(names) for node in methods.get(name, ())]
        if more := _mentions(nodes) - names:
            return reach(roots, names | more)
        text = "\n".join(map(ast.unparse, nodes))
        return whole if _ANY in names else hashlib.sha256(text.encode()).hexdigest(), names

    rules, of_rules = reach([tree], {vouched} if vouched else set())
    return Outline(rules, {name: reach([], {name})[0] for name in methods.keys() - of_rules})


def may_call(source: bytes, heuristics: Collection[str]) -> bool:
    """Whether another module, such as that of a base class, could call one of these."""
    try:
        return not _mentions([_without_docstrings(ast.parse(source))]).isdisjoint(
            {_ANY, *heuristics}
        )
    except (SyntaxError, ValueError):  # it was read as data, and never ran
        return False


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        is_documented = isinstance(
            node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
        )
        if is_documented and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del vars(node)["body"][0]
    return tree


def _is_inert_heuristic(node: ast.stmt) -> bool:
    """Decorators, defaults and annotations run with the class's body, and could change anything."""
    if not (isinstance(node, ast.FunctionDef) and node.name.startswith(HEURISTIC)):
        return False
    heading = (inner for part in (node.args, node.returns) if part for inner in ast.walk(part))
    return not any(isinstance(each, ast.Call | ast.NamedExpr) for each in heading) and all(
        re.fullmatch(_PLAIN_DECORATOR, ast.unparse(each)) for each in node.decorator_list
    )


def _mentions(roots: Iterable[ast.AST]) -> set[str]:
    """The heuristics that this code names."""
    words = set[str]()
    for node in (node for root in roots for node in running_nodes(root)):
        match node:
            case ast.Name(id=word) if word in _REFLECTIVE_FUNCTIONS:
                return {_ANY}
            case ast.Name(id=word) | ast.Attribute(attr=word) | ast.alias(name=word):
                words.add(word)
            case ast.ImportFrom(module=str(word)) | ast.keyword(arg=str(word)):
                words.add(word)
            case ast.Constant(value=str(text)):
                words.update(re.findall(rf"{HEURISTIC}\w+", text))
            case ast.MatchClass(kwd_attrs=attributes):
                words.update(attributes)
    if words & _REFLECTIVE_NAMES:
        return {_ANY}
    return {heuristic_name(word) for word in words if word.startswith(HEURISTIC)}
