"""What a file says about each instance, in a table or with a state on each line."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from string import digits
from typing import Any, NamedTuple

from pipeline.errors import InputError
from pipeline.files.answers import NO_ANSWER, NO_SOLUTION, WITH_UNIT, find_solutions, solution_of
from pipeline.files.columns import Need, Role, headed
from pipeline.files.dialects import Dialect
from pipeline.files.new_instance import NewInstance
from pipeline.files.numbers import MISSING
from pipeline.files.reading import CONTENT, InputFile
from pipeline.files.table import InputTable, cells_if_any, text_of
from pipeline.search.domain import Domain
from pipeline.search.domains.options import MOVE_CONVENTIONS
from pipeline.spreadsheet import as_text
from pipeline.text import listed, plural, visible

LONGEST_ID = 1000
NO_COST = re.compile(rf"{MISSING.pattern}|{NO_SOLUTION.pattern}|[udlr ,]+", re.IGNORECASE)
"""A column of `moves` may hold the moves themselves."""

_GREATEST_COST = 1e18
_NUMERIC = re.compile(r"[+-]?[0-9.,][0-9.,\s]*([eE][+-]?[0-9]+)?")
_LONE_HEADING = re.compile(r'"?states?"?\s*([,;]*)', re.IGNORECASE)
_PROSE = re.compile(r"#+ +[^\W\d]")

_COST_HEADINGS = """
    optimal_cost optimal_length optimal expected_cost expected_length expected solution_length
    h_star hstar cost length distance depth optimal_moves moves steps opt(imum)?|dist|len
    (moves|steps|distance|dist|cost)_to_(goal|go|solve)
    ((opt|optimal|min|shortest|true|sol|solution|path|num|n|no_of|number_of)_?)+\
(len|length|cost|moves|steps|dist|distance|depth)
"""
_ID_HEADINGS = "source_id id puzzle_id name number no nr index instance #|unnamed_0"
EXPECTED = Role("expected", _COST_HEADINGS.split(), need=Need.OPTIONAL)
ID = Role("id", _ID_HEADINGS.split(), need=Need.OPTIONAL)
PUZZLE = Role("puzzle", ["puzzle"], need=Need.OPTIONAL, shared="puzzle")


class Record(NamedTuple):
    """One instance as its file has it."""

    file: InputFile
    line: int | None
    state: str
    expected: float | None = None
    source_id: str = ""
    puzzle: str = ""
    goal: str = ""
    solution: str | None = None
    convention: str | None = None
    may_answer: bool = False
    """Whether its table has a column for costs or solutions."""


OwnFormat = Callable[[InputFile], Iterable[Record] | None]
"""Reads a file that is in a format of a domain's own, and gives None for any other."""


def instances_of(
    records: Iterable[Record], parse: Callable[[Record], str]
) -> Iterator[NewInstance]:
    """`parse` gives a record's state as the store keeps it."""
    for record in records:
        try:
            state, name = parse(record), " ".join(record.source_id.split())
            if len(name) > LONGEST_ID or not name.isprintable():
                raise InputError(f"an id must be at most {LONGEST_ID:,} printable characters")
        except InputError as error:
            raise record.file.fault(record.line, error) from None
        answer = record.solution, record.convention, *_origin(record)
        yield NewInstance(state, record.expected, name or None, None, *answer)


def _origin(record: Record) -> tuple[str | None, str | None]:
    """The record's file and line, where a check may need them to point at it."""
    file, may_answer = record.file, record.may_answer or record.expected is not None
    needs_place = may_answer and record.line and record.source_id.strip() in ("", file.name)
    name = visible(file.name) if needs_place or file.reading.has_several_sources else None
    return name, f"{file.unit} {record.line}" if needs_place else None


def read_states(
    files: Iterable[InputFile], domain: Domain, read_own: OwnFormat = lambda _: None
) -> Iterator[NewInstance]:
    def parse(record: Record) -> str:
        if record.puzzle and record.puzzle != domain.puzzle:
            raise InputError(f"the file is for {record.puzzle}, not {domain.puzzle}")
        return domain.accept(record.state)

    return instances_of(
        (each for file in files for each in _records(file, domain, read_own)), parse
    )


def read_whole_problems(
    files: Iterable[InputFile], domain_of: Callable[[str], Domain], read_own: OwnFormat
) -> tuple[Domain, Iterator[NewInstance]]:
    """Read instances that share no map or goal, such as tours. The first decides the domain."""
    unstated = domain_of("")
    records = (record for file in files for record in _records(file, unstated, read_own))
    if not (first := next(records, None)):
        return unstated, iter(())
    with first.file.at():
        domain = domain_of(first.puzzle)

    def parse(record: Record) -> str:
        # A puzzle begins with a size, in which instances may differ.
        puzzle = record.puzzle or unstated.puzzle
        if puzzle.lstrip(digits) != domain.puzzle.lstrip(digits):
            raise InputError(f"the file is for {puzzle}, not {domain.puzzle}")
        return domain.parse_state(record.state)

    return domain, instances_of(chain([first], records), parse)


def state_role(domain: Domain) -> Role:
    def parses(text: str) -> bool:
        try:
            domain.parse_state(text)
        except InputError:
            return False
        return True

    return Role("state", domain.state_headings, parses)


def _records(file: InputFile, domain: Domain, read_own: OwnFormat) -> Iterable[Record]:
    """A file that names a column of states is a table of them, whatever its domain."""
    roles = state_role(domain), EXPECTED, ID, PUZZLE
    cells = cells_if_any(file, roles)
    if cells:
        is_listed = bool(headed(file, cells.headings, roles).get("state"))
    else:
        is_listed = any(
            _LONE_HEADING.fullmatch(line.strip()) for line in [*file.sample.values()][:1]
        )
    if not is_listed and (own := read_own(file)):
        return own
    return table_records(InputTable(file, roles, cells)) if cells else _line_records(file, roles[0])


def table_records(table: InputTable, noun: str = "instance") -> Iterator[Record]:
    """A state is in its column, or is given by its `start` and its `end`."""
    find_solutions(table)
    count, ends = 0, [role for role in ("state", "start", "end") if role in table.columns]
    may_answer = not table.columns.keys().isdisjoint(("expected", "solution"))
    for count, (line, row) in enumerate(table.rows(), 1):  # noqa: B007
        if isinstance(parts := row.get("state"), tuple) and "" in parts:
            raise table.fault(line, "a cell of the state is empty; write 0 for a blank")
        state = as_typed(" -> ".join([text_of(row[role]) for role in ends]))
        expected = _expected(table, line, row.get("expected"))
        puzzle, goal = text_of(row.get("puzzle")), text_of(row.get("goal"))
        name, solution = as_typed(text_of(row.get("id"))), _solution(table, line, row)
        yield Record(table.file, line, state, expected, name, puzzle, goal, *solution, may_answer)
    table.report(plural(count, noun))


def _line_records(file: InputFile, state: Role) -> Iterator[Record]:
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
        if text[:1] == "#" and _is_comment(file, number, text, state):
            file.passed_over["comment line"] += 1
        else:
            count += 1
            yield Record(file, number, text)
    file.report(f"{plural(count, 'instance')}, one on each line")


def as_typed(cell: str) -> str:
    """The cell without the quote that kept a spreadsheet from taking it for a formula."""
    return cell[1:] if cell[:1] == "'" and as_text(cell[1:]) == cell else cell


def _is_comment(file: InputFile, number: int, text: str, state: Role) -> bool:
    """Whether a line that begins with # is a comment. The state of a plug-in may begin so too."""
    if answer := file.hint("comments"):
        return answer == "yes"
    if not state.fits(text):
        # With no word in it, it is a faulty state, unless it is a rule or a state commented out.
        rest = text.lstrip("# ")
        return bool(len(set(rest)) < 3 or re.match(r"#+ |#\w", text) or state.fits(rest))
    if _PROSE.match(text):
        reason = "this could be a comment or a state; give --comments yes or --comments no"
        raise file.fault(number, reason)
    return False


def _solution(table: InputTable, line: int, row: dict[str, Any]) -> tuple[str | None, str | None]:
    """A row's solution and move convention. With none, any words in its cost cell are taken."""
    if not (solution := solution_of(row.get("solution"))):
        words = _cost_text(row.get("expected"))
        return None if not words or _NUMERIC.fullmatch(words) else solution_of(words), None
    if (convention := text_of(row.get("convention")) or None) not in (None, *MOVE_CONVENTIONS):
        raise table.fault(line, f"the convention of moves must be {listed(MOVE_CONVENTIONS)}")
    return as_typed(solution), convention


def _cost_text(value: Any) -> str:
    text = text_of(value).partition("#")[0].strip()
    return match[1] if (match := WITH_UNIT.fullmatch(text)) else text


def _expected(table: InputTable, line: int, value: Any) -> float | None:
    """A negative cost is how arrays say that none is known."""
    if value is None:
        return None
    if not _NUMERIC.fullmatch(text := _cost_text(value)):
        if not (NO_COST.fullmatch(text) or NO_ANSWER.fullmatch(text)):
            table.file.passed_over["unreadable cost"] += 1
        return None
    if (cost := table.number(line, text, "expected cost")) > _GREATEST_COST:
        raise table.fault(line, f"the expected cost {text[:40]} is too great")
    return None if cost < 0 else int(cost) if cost.is_integer() else cost
