"""What a file says about each instance, in a table or with a state on each line."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from pipeline.errors import InputError
from pipeline.files.columns import Need, Role
from pipeline.files.detection import table_if_any
from pipeline.files.dialects import Dialect
from pipeline.files.new_instance import NewInstance
from pipeline.files.numbers import MISSING
from pipeline.files.reading import InputFile
from pipeline.files.table import InputTable, text_of
from pipeline.files.text import CONTENT, located
from pipeline.search.domain import Domain
from pipeline.spreadsheet import as_text
from pipeline.text import plural

LONGEST_ID = 1000
NO_COST = re.compile(rf"{MISSING.pattern}|inf|unsolvable|[udlr ,]+", re.IGNORECASE)
"""A column of `moves` may hold the moves themselves."""

_GREATEST_COST = 1e18
_LONE_HEADING = re.compile(r'"?states?"?\s*([,;]*)', re.IGNORECASE)
_PROSE = re.compile(r"#+ +[^\W\d]")

EXPECTED = Role(
    "expected",
    (
        *("optimal_cost", "optimal_length", "optimal", "expected_cost", "expected_length"),
        *("expected", "solution_length", "h_star", "hstar", "cost", "length", "distance", "depth"),
        *("optimal_moves", "moves", "steps", "opt(imum)?|dist|len"),
        "(moves|steps|distance|dist|cost)_to_(goal|go|solve)",
        "((opt|optimal|min|shortest|true|sol|solution|path|num|n|no_of|number_of)_?)+"
        "(len|length|cost|moves|steps|dist|distance|depth)",
    ),
    need=Need.OPTIONAL,
)
ID = Role(
    "id",
    (
        *("source_id", "id", "puzzle_id", "board_id", "name", "number", "no", "nr", "index"),
        *("instance", "#|unnamed_0"),
    ),
    need=Need.OPTIONAL,
)
PUZZLE = Role("puzzle", ["puzzle"], need=Need.OPTIONAL)


class Record(NamedTuple):
    """One instance as its file has it."""

    place: str
    state: str
    expected: float | None = None
    source_id: str | None = None
    puzzle: str | None = None
    goal: str | None = None

    def entry(self, state: str) -> NewInstance:
        name = " ".join((self.source_id or "").split())
        if len(name) > LONGEST_ID or not name.isprintable():
            raise InputError(f"an id must be at most {LONGEST_ID:,} printable characters")
        return NewInstance(state, self.expected, name or None)

    def fault(self, file: InputFile, reason: object) -> InputError:
        return InputError(f"{file.path}, {self.place}: {reason}")


def read_states(file: InputFile, domain: Domain) -> Iterator[NewInstance]:
    table = table_of_states(file, domain)
    return entries_of(file, table_records(table) if table else line_records(file, domain), domain)


def table_of_states(file: InputFile, domain: Domain | None) -> InputTable | None:
    """None unless a column is headed `state`. The file itself may have to give the domain."""

    def fits(text: str) -> object:
        return parses(domain, text) if domain else re.match(r"[^#]*[0-9][:,] ?-?[0-9]", text)

    return table_if_any(file, [Role("state", ["state"], fits), EXPECTED, ID, PUZZLE])


def read_whole_problems(
    files: Iterable[InputFile],
    stated: Callable[[str], Domain],
    read_own: Callable[[InputFile], tuple[Domain, Iterable[NewInstance]]],
) -> Iterator[tuple[InputFile, Domain, Iterable[NewInstance]]]:
    """For instances that share nothing. A file lists them, or else is in the domain's own format.

    `stated` gives the domain for what an export says of its puzzle.
    """
    for file in files:
        if table := table_of_states(file, None):
            records = table_records(table)
        elif has_lone_heading(file):
            records = line_records(file, stated(""))
        else:
            yield file, *read_own(file)
            continue
        first = list(islice(records, 1))
        with located(file.path):
            domain = stated(str(first[0].puzzle) if first else "")
        yield file, domain, entries_of(file, chain(first, records), domain)


def has_lone_heading(file: InputFile) -> bool:
    first = next((line.strip() for _, line in file.lines() if CONTENT.search(line)), "")
    return bool(_LONE_HEADING.fullmatch(first))


def parses(domain: Domain, text: str) -> bool:
    try:
        domain.parse_state(text)
    except InputError:
        return False
    return True


def table_records(table: InputTable, noun: str = "instance") -> Iterator[Record]:
    count = 0
    for count, (line, row) in enumerate(table.rows(), 1):  # noqa: B007
        state = (
            row["state"] if "state" in row else f"{text_of(row['start'])} -> {text_of(row['end'])}"
        )
        if len(table.columns.get("state", ())) > 1 and "" in state:
            raise table.fault(line, "a cell is empty; write the blank as 0")
        yield Record(
            f"{table.unit} {line}",
            as_typed(text_of(state)),
            _expected(table, line, row.get("expected")),
            as_typed(text_of(row.get("id"))),
            text_of(row.get("puzzle")),
            text_of(row.get("goal")),
        )
    table.report(plural(count, noun))


def line_records(file: InputFile, domain: Domain) -> Iterator[Record]:
    """A state on each line, as typed, or as the cells of a CSV file with the one column `state`."""
    count, heading = 0, None
    for number, line in file.lines():
        if not CONTENT.search(text := line.strip()):
            continue
        is_first = not (count or heading)
        if is_first and file.hint("header") != "no" and (heading := _LONE_HEADING.fullmatch(text)):
            continue
        if heading:
            text = text.removesuffix(heading[1])
            text = as_typed(",".join(Dialect(",").split(text)) if text[:1] == '"' else text)
        if text[:1] == "#" and _is_comment(file, number, text, domain):
            file.passed_over["comment line"] += 1
        else:
            count += 1
            yield Record(f"line {number}", text)
    file.report(f"{plural(count, 'instance')}, one on each line")


def entries_of(file: InputFile, records: Iterable[Record], domain: Domain) -> Iterator[NewInstance]:
    for record in records:
        try:
            if record.puzzle and record.puzzle != domain.puzzle:
                raise InputError(f"the file is for {record.puzzle}, not {domain.puzzle}")
            entry = record.entry(domain.parse_state(record.state))
        except InputError as error:
            raise record.fault(file, error) from None
        yield entry


def as_typed(cell: str) -> str:
    """Without the mark that kept a spreadsheet from taking it for a formula."""
    return cell[1:] if cell[:1] == "'" and as_text(cell[1:]) == cell else cell


def _is_comment(file: InputFile, number: int, text: str, domain: Domain) -> bool:
    """Of a line that begins with #, as a Sokoban level does."""
    if answer := file.hint("comments"):
        return answer == "yes"
    if not parses(domain, text):
        # With no word in it, it is a faulty state, unless it is a rule or a state commented out.
        rest = text.lstrip("# ")
        return len(set(rest)) < 3 or bool(re.match(r"#+ |#\w", text)) or parses(domain, rest)
    if _PROSE.match(text):
        reason = "this could be a comment or a state; give --comments yes or --comments no"
        raise file.fault(number, reason)
    return False


def _expected(table: InputTable, line: int, value: Any) -> float | None:
    """A negative cost is how arrays say that none is known."""
    if value is None or NO_COST.fullmatch(text := text_of(value).partition("#")[0].strip()):
        return None
    if (cost := table.number(line, text, "expected cost")) > _GREATEST_COST:
        raise table.fault(line, f"the expected cost {text[:40]} is too great")
    return None if cost < 0 else int(cost) if cost.is_integer() else cost


def first_lines(file: InputFile) -> list[str]:
    texts = (line.strip() for _, line in file.lines() if CONTENT.search(line))
    return list(islice((text for text in texts if not text.startswith("# ")), 20))
