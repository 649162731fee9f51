"""A report's plots, sized for one column of a paper."""

import io
import itertools
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from pipeline.checks import wording
from pipeline.checks.audit import Audit, Verdict
from pipeline.reports import caveats
from pipeline.reports.report import Report
from pipeline.reports.runs import TIME_STEPS, Series
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain
from pipeline.text import shortened, visible

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222", "#999999")
_GREY = "#777777"
_SIZE = 5.2, 3.4
_LEGEND_ROW_INCHES, _CAPTION_ROW_INCHES = 0.19, 0.135
_LONGEST_NAME = 60
_CAPTION_CHARACTERS = 92
_MOST_DRAWN_POINTS = 4000
"""More in a scatter plot are kept as an image, which keeps the file small."""
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "hstar",
    "text.parse_math": False,  # a name may have dollar signs
    "text.usetex": False,
}


class Plot(NamedTuple):
    key: str
    title: str
    caption: str
    """What it shows, and then each caveat on a line of its own."""
    draw: Callable[[Axes], None]

    def render(self, form: str, *, captioned: bool = False) -> bytes:
        """A file travels without its page, so its caption is drawn into it."""
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Attempting to set identical")
            figure = Figure(_SIZE, layout="constrained")
            axes = figure.add_subplot()
            self.draw(axes)
            _add_legend(figure, axes)
            if captioned:
                _add_caption(figure, self.caption)
            figure.savefig(data := io.BytesIO(), format=form, dpi=200)
        return data.getvalue()


def plots_of(report: Report, histograms: Mapping[str, Array]) -> Iterator[Plot]:
    """Those for which the store has data."""

    def plot(key: str, title: str, draw: Callable[[Axes], None], about: str, *notes: str) -> Plot:
        return Plot(key, title, "\n".join([f"{caveats.subject(report)} {about}", *notes]), draw)

    statistics, measure = report.statistics, report.domain.measure
    labels, of_labels = statistics.labels, caveats.of_labels(report)
    solving = [each for each in statistics.experiments if each.solved]
    shown = solving or [labels]
    of_runs = caveats.of_runs(report, statistics.experiments or [labels])
    if labels.solved:
        about = f"How many {report.domain.noun}s have each optimal {measure}."
        yield plot("lengths", f"Optimal {measure}s", partial(_lengths, report), about, *of_labels)
    verdicts = {
        wording.title(verdict, audit, report.audits): verdict
        for audit in report.audits
        for verdict in audit.verdicts
        if verdict.by_depth
    }
    if verdicts:
        extreme = "lowest" if report.domain.maximises else "highest"
        about = f"Lines are means, and dashes are each heuristic's {extreme} value."
        title = f"Estimates against the true {measure}"
        notes = *of_labels, *caveats.of_checks(report, report.audits)
        yield plot("estimates", title, partial(_estimates, report.domain, verdicts), about, *notes)
    if labels.solved:
        about = "Geometric means and deviations, over only what each experiment solved."
        draw = partial(_nodes, report, shown)
        yield plot("nodes", "Nodes by depth", draw, about, *of_labels, *of_runs)
    if any(each.is_suboptimal for each in solving):
        about = "Geometric mean of nodes against mean suboptimality, with their quartiles."
        if any(each.is_cut_short for each in solving):
            about += " A hollow point hit limits, so its nodes are a lower bound."
        draw = partial(_tradeoff, [each for each in solving if each.suboptimality.count])
        yield plot("tradeoff", "Effort against suboptimality", draw, about, *of_labels, *of_runs)
    if len(compared := solving if len(solving) > 1 else [labels, *solving]) > 1:
        about = (
            "Up to 1,000 instances, each where both solved it. Below the diagonal is fewer nodes."
        )
        yield plot("paired", "Instance by instance", partial(_paired, compared), about, *of_runs)
    if shown[0].solved:
        about = "How many instances are solved, if each is given that much processor time."
        yield plot("cactus", "Solved within a time", partial(_cactus, shown), about, *of_runs)
    if histograms:
        about = "How many of each table's entries have each value, counted exactly."
        yield Plot("tables", "Pattern databases", about, partial(_tables, histograms))
    for n, audit in enumerate(audit for audit in report.audits if audit.pairs):
        about = "The share of these states on which the row is greater than the column."
        key, draw = f"dominance-{n + 1}" if n else "dominance", partial(_dominance, audit)
        yield plot(key, "Dominance", draw, about, *caveats.of_checks(report, [audit]))


def _lengths(report: Report, axes: Axes) -> None:
    counts, width = report.statistics.labels.by_depth["count"], report.statistics.depth_width
    bands = np.flatnonzero(counts)
    align: Any = "center" if width == 1 else "edge"
    axes.bar(bands * width, counts[bands], 0.85 * width, align=align, color=_COLOURS[0])
    axes.set(xlabel=f"optimal {report.domain.measure}", ylabel=f"{report.domain.noun}s")
    axes.grid(visible=False, axis="x")
    _costs(axes.xaxis)
    _counting(axes.yaxis)


def _estimates(domain: Domain, verdicts: Mapping[str, Verdict], axes: Axes) -> None:
    measure, reach = domain.measure, []
    for (name, verdict), style in zip(verdicts.items(), _styles(), strict=False):
        rows = verdict.by_depth
        states = np.array([row.states - row.missing for row in rows])
        costs = [row.cost_sum for row in rows] / states
        means = [row.estimate_sum for row in rows] / states
        axes.plot(costs, means, label=_name(name), **style)
        # The side on which an estimate errs, which its mean would hide.
        extremes = [row.lowest if domain.maximises else row.highest for row in rows]
        axes.plot(costs, extremes, "_", color=style["color"], markersize=4, alpha=0.7)
        reach += costs.tolist()
    ends = min(reach), max(reach)
    axes.plot(ends, ends, "--", color=_GREY, linewidth=1, label=f"true {measure}")
    axes.set(xlabel=f"optimal {measure}", ylabel="estimate")
    _costs(axes.xaxis)


def _nodes(report: Report, experiments: Sequence[Series], axes: Axes) -> None:
    for series, style in zip(experiments, _styles(), strict=False):
        bands = np.flatnonzero(series.by_depth["count"])
        means, squares = (
            series.by_depth[name][bands] / series.by_depth["count"][bands]
            for name in ("log_generated", "log_generated_squared")
        )
        depths, deviations = bands * report.statistics.depth_width, np.sqrt(abs(squares - means**2))
        axes.plot(depths, np.exp(means), label=_name(series.name), **style)
        ends = np.exp(means - deviations), np.exp(means + deviations)
        axes.fill_between(depths, *ends, color=style["color"], alpha=0.13, linewidth=0)
    axes.set(xlabel=f"optimal {report.domain.measure}", ylabel="nodes generated", yscale="log")
    _costs(axes.xaxis)
    _logarithmic(axes.yaxis)


def _tradeoff(experiments: Sequence[Series], axes: Axes) -> None:
    for series, style in zip(experiments, _styles(), strict=False):
        marker, colour = style["marker"], style["color"]
        ratios, nodes = series.suboptimality, series.spent["generated"]
        x, y = ratios.mean or 1, nodes.geometric_mean or 1
        across, up = (
            [max(each.quantile(q) or 1, 1) for q in (0.25, 0.75)] for each in (ratios, nodes)
        )
        for ends in ((across, [y, y]), ([x, x], up)):
            axes.plot(*ends, color=colour, linewidth=1, alpha=0.55)
        fill = "white" if series.is_cut_short else colour
        axes.plot(x, y, marker, color=colour, mfc=fill, ms=5, zorder=3, label=_name(series.name))
    axes.set(xlabel="suboptimality", ylabel="nodes generated", yscale="log")
    _logarithmic(axes.yaxis)


def _paired(experiments: Sequence[Series], axes: Axes) -> None:
    """Against the one that solved most, which hides the fewest of the others' points."""
    base = max(experiments, key=lambda series: series.solved)
    is_crowded = (len(experiments) - 1) * len(base.sample) > _MOST_DRAWN_POINTS
    for series, style in zip(experiments, _styles(), strict=False):
        if series is base:
            continue
        points = np.maximum([base.sample, series.sample], 1)
        style |= {"linestyle": "", "markersize": 3.4, "markeredgewidth": 0, "alpha": 0.6}
        axes.plot(*points, label=_name(series.name), rasterized=is_crowded, **style)
    nodes = np.maximum([series.sample for series in experiments], 1)
    ends = [np.nanmin(nodes), np.nanmax(nodes)] if np.isfinite(nodes).any() else [1, 10]
    axes.plot(ends, ends, "--", color=_GREY, linewidth=1)
    axes.set(xscale="log", yscale="log", ylabel="nodes generated")
    axes.set_xlabel(f"nodes generated by {_name(base.name)}")
    _logarithmic(axes.xaxis)
    _logarithmic(axes.yaxis)


def _cactus(experiments: Sequence[Series], axes: Axes) -> None:
    for series, style in zip(experiments, _styles(), strict=False):
        steps = np.flatnonzero(series.by_time)
        solved, seconds = series.by_time.cumsum()[steps], TIME_STEPS.take(steps, mode="clip")
        style |= {"markevery": [-1], "markersize": 4}
        axes.plot(solved, seconds, label=_name(series.name), **style)
    axes.set(xlabel="instances solved", ylabel="time for each", yscale="log", xlim=0)
    _counting(axes.xaxis)
    _logarithmic(axes.yaxis, "s")


def _tables(histograms: Mapping[str, Array], axes: Axes) -> None:
    for (pieces, counts), style in zip(histograms.items(), _styles(), strict=False):
        shares, edges = 100 * counts / counts.sum(), np.arange(len(counts) + 1) - 0.5
        axes.stairs(shares, edges, color=style["color"], alpha=0.15, fill=True)
        axes.stairs(shares, edges, color=style["color"], linewidth=1.4, label=f"pieces {pieces}")
    axes.set(xlabel="the table's value", ylabel="% of entries")
    _counting(axes.xaxis)


def _dominance(audit: Audit, axes: Axes) -> None:
    names = [verdict.name for verdict in audit.verdicts]
    shares = np.full((len(names), len(names)), np.nan)
    for pair in (*audit.pairs, *(pair.reversed() for pair in audit.pairs)):
        if compared := pair.greater + pair.equal + pair.less:
            row, column = names.index(pair.a.name), names.index(pair.b.name)
            shares[row, column] = share = 100 * pair.greater / compared
            # "0" and "100" are claims, which rounding must not make.
            text = "<1" if 0 < share < 1 else ">99" if 99 < share < 100 else f"{share:.0f}"
            colour = "white" if share > 60 else "black"
            axes.text(column, row, f"{text}%", ha="center", va="center", color=colour, size=8)
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=-8, vmax=120, edgecolors="white")
    labels = [shortened(visible(name), _LONGEST_NAME // 2) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), labels)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)


def _add_legend(figure: Figure, axes: Axes) -> None:
    """Below the plot, which keeps its size however many entries there are."""
    handles, labels = axes.get_legend_handles_labels()
    if labels:
        columns = min(3, max(1, _LONGEST_NAME // (max(map(len, labels)) + 2)))
        figure.set_figheight(_SIZE[1] + _LEGEND_ROW_INCHES * ((len(labels) - 1) // columns))
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, markerscale=1.6)


def _add_caption(figure: Figure, caption: str) -> None:
    """Above the plot, as on the page."""
    wrapper = textwrap.TextWrapper(_CAPTION_CHARACTERS, break_on_hyphens=False)
    lines = [line for sentence in caption.split("\n") for line in wrapper.wrap(visible(sentence))]
    figure.set_figheight(figure.get_figheight() + _CAPTION_ROW_INCHES * len(lines))
    figure.suptitle("\n".join(lines), x=0.01, ha="left", size=7, color="#444444", linespacing=1.4)


def _styles() -> Iterator[dict[str, Any]]:
    """Each round of the colours has its own marker, and a line unlike the last round's."""
    for marker, line in zip(itertools.cycle("o^sDvPX<>*"), itertools.cycle(("-", "-.", ":"))):
        for colour in _COLOURS:
            yield {"linestyle": line, "color": colour, "marker": marker, "markersize": 2.2}


def _name(text: str) -> str:
    """Matplotlib leaves a label that starts with an underscore out of the legend."""
    return (" " if text.startswith("_") else "") + shortened(visible(text), _LONGEST_NAME)


def _costs(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _counting(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))


def _logarithmic(axis: Axis, unit: str = "") -> None:
    """Matplotlib's own labels for such an axis are mathematical markup, which is switched off."""
    low, high = axis.get_view_interval()
    if high < 30 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(EngFormatter(unit, sep=" " if unit else ""))
    axis.set_minor_formatter(NullFormatter())
