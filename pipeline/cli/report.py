"""`hstar report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.check import VIOLATION_FOUND
from pipeline.cli.output import command, plural, print_titled, say, show, write_data
from pipeline.errors import InputError
from pipeline.reports.table import ReportTable
from pipeline.settings import Settings
from pipeline.text import visible

if TYPE_CHECKING:
    from pipeline.reports.report import Report

_TOO_LONG_FOR_A_TERMINAL = ("quality-by-depth",)


@click.command()
@click.argument("name")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json", "markdown", "latex"]),
    default="table",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--table", "keys", multiple=True, metavar="T", help="Only this one, such as effort.")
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
@click.option("--plot-format", type=click.Choice(["svg", "pdf", "png"]), help="Default: svg")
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
) -> int:
    """Show the labels, experiments and checks of the dataset NAME.

    The exit status is 1 if two runs disagree on an optimal cost.
    """
    if as_json and form not in ("table", "json"):
        raise InputError(f"give --json or --format {form}, not both")
    if plot_format and not plots:
        raise InputError("--plot-format goes with --plots FOLDER")

    from db.migrate import open_database
    from pipeline.reports.formats import FORMATS
    from pipeline.reports.report import read_report
    from pipeline.reports.tables import summary, tables_of
    from pipeline.search.plugins import Plugins

    database = open_database(settings.db)
    if html and not database.is_server and html.exists() and html.samefile(database.name):
        raise InputError(f"{html} is the database; give another file for the page")
    found = read_report(database, name, Plugins(settings.plugins))
    tables, form = tables_of(found), "json" if as_json else form
    chosen = _chosen(tables, keys)
    if html or plots:
        _write(settings, found, tables, html, plots, plot_format or "svg")
    if form != "table":
        write_data(FORMATS[form](chosen))
    elif keys or not (html or plots):
        show(visible(f"{name}: {summary(found)}"))
        for table in chosen:
            if keys or table.key not in _TOO_LONG_FOR_A_TERMINAL:
                print_titled(table)
    if found.contradictions:
        say(found.contradictions.table.title)
        return VIOLATION_FOUND
    if not (found.audits or keys) and form == "table":
        say(f"To add the heuristics to this report, run: {command('check', name)}")
    return 0


def _chosen(tables: Sequence[ReportTable], keys: Sequence[str]) -> Sequence[ReportTable]:
    by_key = {table.key: table for table in tables}
    for key in keys:
        if key not in by_key:
            raise InputError(f"this report has no table {key!r}; it has {', '.join(by_key)}")
    return [by_key[key] for key in keys] or tables


def _write(
    settings: Settings,
    found: "Report",
    tables: Sequence[ReportTable],
    html: Path | None,
    folder: Path | None,
    form: str,
) -> None:
    from pipeline.reports.histograms import table_histograms
    from pipeline.reports.page import page
    from pipeline.reports.plots import plots_of
    from pipeline.tables.folder import TableFolder

    plots = list(plots_of(found, table_histograms(found, TableFolder(settings.tables))))
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            for plot in plots:
                (folder / f"{plot.key}.{form}").write_bytes(plot.render(form))
            say(f"saved {plural(len(plots), 'plot')} in {folder}")
        if html:
            html.write_text(page(found, tables, plots), "utf-8")
            say(f"wrote {html}")
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
