"""`hstar report`."""

from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.check import VIOLATION_FOUND
from pipeline.cli.output import command, print_titled, say, show, write_data
from pipeline.cli.running import store_of
from pipeline.errors import InputError
from pipeline.library import values
from pipeline.reports.formats import FORMATS
from pipeline.settings import Settings
from pipeline.text import plural

_TOO_LONG_FOR_A_TERMINAL = ("quality-by-depth",)


@click.command()
@click.argument("name")
@click.option("--format", "form", type=click.Choice(["table", *FORMATS]), default="table")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--table", "keys", multiple=True, metavar="T", help="Only this one, such as effort.")
@options.split
@click.option("--experiment", multiple=True, metavar="E", help="Only this one; repeat it.")
@click.option("--heuristic", multiple=True, metavar="H", help="Only its runs and its check.")
@options.given_moves
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write one page with the tables and plots, in place of printing.",
)
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save each plot in this folder, in place of printing.",
)
@click.option("--plot-format", type=click.Choice(values.PLOT_FORMATS), help="Default: svg")
@options.with_settings("db", "tables", "plugins")
def report(
    settings: Settings,
    name: str,
    form: str,
    as_json: bool,
    keys: tuple[str, ...],
    html: Path | None,
    plots: Path | None,
    plot_format: str | None,
    **choices: Any,
) -> int:
    """Show the labels, experiments and checks of the dataset NAME.

    The exit status is 1 if two runs disagree on an optimal cost.
    """
    if as_json and form not in ("table", "json"):
        raise InputError(f"give --json or --format {form}, not both")
    if plot_format and not plots:
        raise InputError("--plot-format goes with --plots FOLDER")
    found = store_of(settings).report(name, table=keys, **choices)
    form = "json" if as_json else form
    if html or plots:
        files = found.save(html, plots=plots, plot_format=plot_format or "svg")
        if plots:
            say(f"saved {plural(len(files), 'plot')} in {plots}")
        if html:
            say(f"wrote {html}")
    if form != "table":
        write_data(found.text(form))
    elif keys or not (html or plots):
        show(str(found))
        for table in found.sections:
            if keys or table.key not in _TOO_LONG_FOR_A_TERMINAL:
                print_titled(table)
    if contradictions := found.contents.contradictions:
        say(contradictions.table.title)
        return VIOLATION_FOUND
    if not (found.contents.audits or keys or choices["heuristic"]) and form == "table":
        say(f"To add the heuristics to this report, run: {command('check', name)}")
    return 0
