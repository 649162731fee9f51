"""Write a report's page and plots."""

from pathlib import Path

from db.engine import Database
from pipeline.errors import InputError
from pipeline.reports.histograms import table_histograms
from pipeline.reports.page import page
from pipeline.reports.plots import plots_of
from pipeline.reports.report import Report
from pipeline.reports.tables import tables_of
from pipeline.settings import Settings
from pipeline.tables.folder import TableFolder


def save(
    settings: Settings, report: Report, html: Path | None, folder: Path | None, form: str = "svg"
) -> list[Path]:
    """Returns the plots' files, which are in `folder`."""
    store = Database(settings.db).file
    if html and store and html.exists() and html.samefile(store):
        raise InputError(f"{html} is the database; give another file for the page")
    plots = list(plots_of(report, table_histograms(report, TableFolder(settings.tables))))
    files = {folder / f"{plot.key}.{form}": plot for plot in plots} if folder else {}
    try:
        for file, plot in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(plot.render(form, captioned=True))
        if html:
            html.write_text(page(report, tables_of(report), plots), "utf-8")
    except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return list(files)
