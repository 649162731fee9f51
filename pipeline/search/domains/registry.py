"""The only way to a domain. Each module here, or each package's `domain`, defines one."""

import importlib
import json
import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.files.reading import InputFile
from pipeline.search import domains
from pipeline.search.domain import Domain
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.plugins import Plugins
from pipeline.search.tables import TableSpec
from pipeline.text import listed

_DEFAULT = "tiles"


def kinds() -> dict[str, type[Domain]]:
    for module in pkgutil.iter_modules(domains.__path__, f"{domains.__name__}."):
        importlib.import_module(module.name + ".domain" * module.ispkg)
    return dict(sorted(Domain.kinds.items()))


def default_kind() -> type[Domain]:
    """The tiles, which are tried first, so that most commands import no other domain."""
    importlib.import_module(f"{domains.__name__}.{_DEFAULT}.domain")
    return Domain.kinds[_DEFAULT]


def load_domain(text: str, plugins: Plugins | None = None) -> Domain:
    """The domain that gave `text` from `dumps`."""
    settings = json.loads(text)
    kind = default_kind() if (name := settings.pop("domain")) == _DEFAULT else kinds()[name]
    return kind.from_settings(settings, plugins or Plugins())


def make_domain(
    options: ProblemOptions,
    seed: int = 0,
    plugins: Plugins | None = None,
    *,
    more_to_read: bool = False,
) -> Domain:
    """For sampling. `seed` is that of a generated map or graph."""
    with options.reading.copies:
        domain = _kind(options).make(options, seed, plugins or Plugins())
    if not more_to_read:
        options.reading.require_hints_used()
    return domain


def typed_instance(options: ProblemOptions, text: str, plugins: Plugins) -> tuple[Domain, str]:
    with options.reading.copies:
        return _kind(options).typed(options, text, plugins)


@contextmanager
def read_instances(
    options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
) -> Iterator[tuple[Domain, Iterator[NewInstance]]]:
    if options.size:
        raise InputError("--size is for generated instances, not those from a file")

    def then_check_hints(instances: Iterator[NewInstance]) -> Iterator[NewInstance]:
        yield from instances
        options.reading.require_hints_used()

    options.reading.has_several_sources = len(paths) > 1
    with options.reading.copies:
        if options.given <= {"goal", "metric"} and paths[0].is_file():
            options = _as_exported(options, paths[0])
        domain, instances = _kind(options).read(options, paths, plugins)
        yield domain, then_check_hints(instances)


def table_named(name: str, header: str | None = None) -> TableSpec | None:
    """`header` is the JSON that was stored with the name."""
    fields = json.loads(header or "{}")
    return default_kind().table_named(name, fields) or next(
        filter(None, (kind.table_named(name, fields) for kind in kinds().values())), None
    )


def tables_named(names: Sequence[str]) -> tuple[TableSpec, ...]:
    """For names that hstar itself has stored."""
    if len(found := tuple(filter(None, map(table_named, names)))) < len(names):
        raise ValueError(f"not all of these are tables: {' '.join(names)}")
    return found


def _as_exported(options: ProblemOptions, path: Path) -> ProblemOptions:
    """An export states its domain and its puzzle. The default domain reads those for itself."""
    from pipeline.files.columns import Role
    from pipeline.files.instances import PUZZLE
    from pipeline.files.table import InputTable, cells_if_any

    row, roles = dict[str, object](), [Role("domain", ["domain"]), PUZZLE]
    with suppress(InputError):  # it is no export, and its reader will say what else is wrong
        if cells := cells_if_any(file := InputFile(path), roles):
            row = next((first for _, first in InputTable(file, roles, cells).rows()), {})
    name, puzzle = str(row.get("domain")), str(row.get("puzzle") or "")
    if name == _DEFAULT or name not in kinds():
        return options
    return kinds()[name].as_exported(options, puzzle, path)


def _kind(options: ProblemOptions) -> type[Domain]:
    """The domain that is named or implied, once the other options are seen to fit it."""
    default = default_kind()
    if options.given <= default.options and (not options.puzzle or default.is_implied(options)):
        return default
    known = kinds()
    kind = next((each for each in known.values() if each.is_implied(options)), default)
    if options.domain and not kind.is_named_by(options.domain):
        named = [each for each in known.values() if each.is_named_by(options.domain)]
        if not named:
            choices = listed([each.spelling or name for name, each in known.items()])
            raise InputError(f"unknown domain {options.domain!r}; use {choices}")
        kind = named[0]
    if stray := options.given - kind.options - {"domain"}:
        raise InputError(f"--{min(stray)} does not apply to the domain {kind.name}")
    return kind
