"""A report as one HTML page, with no script and nothing to fetch."""

import base64
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any, Self

from markupsafe import Markup

from pipeline import __version__
from pipeline.checks import wording
from pipeline.checks.counterexamples import Counterexample, counterexamples
from pipeline.reports.plots import Plot
from pipeline.reports.report import Report
from pipeline.reports.table import ReportTable
from pipeline.reports.tables import summary
from pipeline.search.domain import Domain
from pipeline.text import visible_lines


class _Html(Markup):
    """Whatever is put into it is escaped, and its control characters are spelled out."""

    @classmethod
    def escape(cls, value: Any, /) -> Self:
        return super().escape(value if isinstance(value, Markup) else visible_lines(str(value)))


_LONGEST_OPEN_TABLE = 25
_PAGE = _Html("""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}: hstar report</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<header><h1>{name}</h1><p>{summary}</p></header>
{body}
<footer>Made by hstar {version}.</footer>
</body>
</html>
""")


def page(report: Report, tables: Sequence[ReportTable], plots: Sequence[Plot]) -> str:
    by_key = {table.key: table for table in tables}
    examples = [each for audit in report.audits for each in counterexamples(audit)]

    def showing(*keys: str) -> _Html:
        return _joined(_table(by_key[key]) for key in keys if key in by_key)

    scopes = dict.fromkeys(" ".join(wording.scope(audit)) for audit in report.audits)
    spreads = [key for key in by_key if key.startswith("spread")]
    sections = {
        "Answers": showing("answers", "wrong-answers", "unmarked-answers"),
        "Checks": _paragraphs(scopes) + showing("verdicts", "beyond"),
        "Counterexamples": _columns(_counterexample(report.domain, each) for each in examples),
        "Plots": _columns(map(_figure, plots)),
        "Heuristics": showing("quality", "quality-by-split", "dominance", "quality-by-depth"),
        "Experiments": showing("coverage", "effort", *spreads, "pairs", "expansions"),
        "Dataset": showing("labels", "lengths"),
    }
    shown = (_Html("<h2>{}</h2>\n{}").format(*each) for each in sections.items() if each[1])
    return _PAGE.format(
        name=report.dataset.name,
        style=_Html(files(__package__).joinpath("page.css").read_text("utf-8")),
        summary=summary(report),
        body=_joined([showing("contradictions"), *shown]),
        version=__version__,
    )


def _figure(plot: Plot) -> _Html:
    return _Html(
        '<figure id="plot-{0.key}"><h3>{0.title}</h3><figcaption>{0.caption}</figcaption>'
        '<img alt="{0.title}" src="data:image/svg+xml;base64,{1}"></figure>'
    ).format(plot, base64.b64encode(plot.render("svg")).decode())


def _table(table: ReportTable) -> _Html:
    headers, flush_right, rows = table.typeset()
    kinds = ["number" if right else "text" for right in flush_right]

    def row(tag: str, cells: Sequence[str]) -> _Html:
        cell = _Html('<{0} class="{1}">{2}</{0}>')
        parts = (cell.format(tag, *each) for each in zip(kinds, cells, strict=True))
        return _Html("<tr>{}</tr>").format(_Html().join(parts))

    body = _Html(
        '<div class="scroll"><table><thead>{}</thead><tbody>{}</tbody></table></div>'
        '<p class="note">{}</p>'
    ).format(row("th", headers), _joined(row("td", each) for each in rows), table.note)
    frame = '<section id="{0.key}"><h3>{0.title}</h3>{1}</section>'
    if len(table.rows) > _LONGEST_OPEN_TABLE and table.key != "contradictions":
        frame = '<details id="{0.key}"><summary>{0.title}</summary>{1}</details>'
    return _Html(frame).format(table, body)


def _counterexample(domain: Domain, example: Counterexample) -> _Html:
    lines = example.lines
    if cells := domain.cells(example.state):
        picture = _cells(cells)
    else:
        picture = _Html("<pre>{}</pre>").format(example.picture) if example.picture else _Html()
        lines = [example.state, *lines]
    return _Html(
        '<article class="counterexample"><h3>{0.heuristic}</h3><p>{0.headline}</p>'
        '<div class="evidence">{1}<div>{2}</div></div></article>'
    ).format(example, picture, _paragraphs(lines))


def _cells(rows: Sequence[Sequence[str]]) -> _Html:
    lines = (_joined(map(_Html("<td>{}</td>").format, row)) for row in rows)
    body = _joined(map(_Html("<tr>{}</tr>").format, lines))
    return _Html('<table class="board">{}</table>').format(body)


def _columns(items: Iterable[_Html]) -> _Html:
    joined = _joined(items)
    return joined and _Html('<div class="columns">{}</div>').format(joined)


def _paragraphs(lines: Iterable[str]) -> _Html:
    return _joined(map(_Html("<p>{}</p>").format, lines))


def _joined(parts: Iterable[_Html]) -> _Html:
    return _Html("\n").join(parts)
