"""States as a user would type them, in any world: one to a line, or in a column `state`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.datasets.entry import Entry
from pipeline.datasets.formats.records import Record, text_of
from pipeline.datasets.formats.text import CONTENT, numbered_lines
from pipeline.errors import InputError
from pipeline.search.world import World


def state_lines(path: Path) -> Iterator[Record]:
    for number, line in numbered_lines(path):
        if CONTENT.search(line) and not line.lstrip().startswith("#"):
            yield Record(f"line {number}", line.strip())


def read_states(path: Path, records: Iterable[Record], world: World) -> Iterator[Entry]:
    for record in records:
        try:
            if record.puzzle and record.puzzle != world.puzzle:
                raise InputError(f"the file is for {record.puzzle}, not {world.puzzle}")
            entry = record.entry(world.parse_state(text_of(record.state)))
        except InputError as error:
            raise record.fault(path, error) from None
        yield entry
