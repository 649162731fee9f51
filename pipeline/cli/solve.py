"""`hstar solve`."""

from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import duration, plural, print_json
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.search.control import Limits


@click.command()
@click.argument("board", nargs=-1, required=True)
@options.puzzle(required=False)
@options.goal
@options.tiles
@options.with_limits
@options.workers
@options.as_json
@options.with_settings("tables")
def solve(
    settings: Settings,
    board: tuple[str, ...],
    shape: str | None,
    goal: str | None,
    tiles: tuple[str, ...],
    limits: "Limits",
    workers: int,
    as_json: bool,
) -> None:
    """Solve one BOARD, such as 867254301 or "1 2 3/4 x 5". Needs no database."""
    import numpy as np

    from pipeline.cli.bars import Bars
    from pipeline.interrupts import in_background
    from pipeline.jobs.single import solve_board
    from pipeline.search.domains.tiles import notation
    from pipeline.search.patterns.partitions import parse_groups
    from pipeline.tables.folder import TableFolder

    text = " ".join(board)
    puzzle = notation.parse_puzzle(shape or notation.infer_shape(text), goal or "blank-last")
    start = notation.parse_board(text, puzzle.rows, puzzle.columns)
    groups, folder = parse_groups(puzzle, tiles), TableFolder(settings.tables, workers)
    with Bars() as bars:
        outcome = in_background(
            lambda: solve_board(
                puzzle,
                start,
                groups,
                limits,
                folder,
                lambda table, share: bars.show(
                    {f"building {table.name}": (share, 1)} if share < 1 else {}
                ),
            )
        ).result()
    if as_json:
        print_json(outcome._asdict())
        return
    click.echo(notation.draw(start, puzzle.columns))
    if outcome.status == "unsolvable":
        fits = notation.goal_that_fits(puzzle, np.array([start], np.uint8))
        hint = f" It can reach --goal {fits}." if fits else ""
        click.echo(f"unsolvable: no moves lead to {notation.goal_name(puzzle)}.{hint}")
        return
    if outcome.status == "limit":
        click.echo(f"limit: at least {outcome.lower_bound} moves")
    else:
        click.echo(f"optimal: {plural(int(outcome.cost or 0), 'move')}")
        click.echo(f"the blank moves: {outcome.solution or '(nowhere)'}")
    effort = f"{outcome.expanded:,} expanded, {outcome.generated:,} generated"
    click.echo(f"{effort}, {duration(outcome.seconds)}")
