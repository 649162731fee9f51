"""What `Store.report` returns."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from db.address import parse_address
from pipeline.errors import InputError
from pipeline.library import values
from pipeline.library.keywords import File
from pipeline.library.public import public
from pipeline.reports import report
from pipeline.reports.formats import FORMATS
from pipeline.reports.table import ReportTable
from pipeline.reports.tables import summary, tables_of
from pipeline.settings import Settings
from pipeline.text import visible

if TYPE_CHECKING:
    import pyarrow as pa
    from matplotlib.axes import Axes

    from pipeline.reports import plots


@dataclass(frozen=True, repr=False)
class Plot:
    """A notebook shows it."""

    _plot: "plots.Plot"

    def __repr__(self) -> str:
        return f"<Plot: {self._plot.title}>"

    def _repr_svg_(self) -> str:
        return self._plot.render("svg", captioned=True).decode()

    @property
    def caption(self) -> str:
        """What it shows, and then each caveat on a line of its own."""
        return self._plot.caption

    def draw(self, axes: "Axes") -> None:
        """Into a Matplotlib figure of your own, with no legend or caption."""
        self._plot.draw(axes)

    @public
    def save(self, file: File) -> None:
        """With its caption, as .svg, .pdf or .png."""
        ending = values.choice(Path(file).suffix.lower(), [f".{f}" for f in values.PLOT_FORMATS])
        Path(file).write_bytes(self._plot.render(ending[1:], captioned=True))


@dataclass(frozen=True, repr=False)
class Report:
    """A dataset's labels, experiments and checks. A notebook shows it as a page."""

    contents: report.Report
    sections: Sequence[ReportTable]
    """The tables that were asked for, each with its title and its note."""
    _settings: Settings

    def __repr__(self) -> str:
        return visible(f"{self.contents.dataset.name}: {summary(self.contents)}")

    def _repr_html_(self) -> str:
        whole = self._page(self.sections)
        return f'<iframe sandbox srcdoc="{html.escape(whole)}" width="100%" height="640"></iframe>'

    @property
    def has_contradictions(self) -> bool:
        """Whether two runs disagree on an optimal cost, for which `hstar report` exits with 1."""
        return bool(self.contents.contradictions)

    @cached_property
    def tables(self) -> "dict[str, pa.Table]":
        """By key, such as "effort"."""
        from pipeline.library.arrow import table_of

        return {each.key: table_of(each.headers, each.rows) for each in self.sections}

    @cached_property
    def plots(self) -> dict[str, Plot]:
        """By key, such as "estimates"."""
        from pipeline.reports.histograms import table_histograms
        from pipeline.reports.plots import plots_of
        from pipeline.tables.folder import TableFolder

        histograms = table_histograms(self.contents, TableFolder(self._settings.tables))
        return {each.key: Plot(each) for each in plots_of(self.contents, histograms)}

    @public
    def text(self, format: str = "markdown") -> str:
        """The tables as markdown, latex, csv or json."""
        return FORMATS[values.choice(format, FORMATS)](self.sections)

    @public
    def save(
        self, html: File | None = None, *, plots: File | None = None, plot_format: str = "svg"
    ) -> list[Path]:
        """Write one page with everything, or each plot into a folder. Returns the plots' files."""
        page, folder = (values.path(each) if each else None for each in (html, plots))
        form = values.choice(plot_format, values.PLOT_FORMATS)
        store = parse_address(self._settings.db)
        if page and isinstance(store, Path) and page.exists() and page.samefile(store):
            raise InputError(f"{page} is the database; give another file for the page")
        files = {folder / f"{key}.{form}": p for key, p in self.plots.items()} if folder else {}
        try:
            for file, plot in files.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(plot._plot.render(form, captioned=True))
            if page:
                page.write_text(self._page(tables_of(self.contents)), "utf-8")
        except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        return list(files)

    def _page(self, tables: Sequence[ReportTable]) -> str:
        from pipeline.reports.page import page

        return page(self.contents, tables, [each._plot for each in self.plots.values()])
