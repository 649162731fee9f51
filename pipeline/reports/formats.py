"""Tables as CSV, JSON, Markdown and LaTeX. In each, a user's text is never markup."""

import io
import json
import re
from collections.abc import Callable, Iterable, Sequence

from pipeline.reports.table import ReportTable
from pipeline.spreadsheet import as_text, csv_writer

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#!:@]")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "…": r"\dots{}",
        # At the start of a row, these would be taken for options of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def as_csv(tables: Sequence[ReportTable]) -> str:
    """Several tables are set apart by an empty line, each under its title."""
    text = io.StringIO()
    writer = csv_writer(text.write)
    for table in tables:
        if len(tables) > 1:
            writer.writerows([[], [table.title]] if text.tell() else [[table.title]])
        writer.writerows(map(as_text, row) for row in (table.headers, *table.rows))
    return text.getvalue()


def as_json(tables: Sequence[ReportTable]) -> str:
    def records(table: ReportTable) -> list[dict[str, object]]:
        keys = [header.replace("%", "percent").replace(" ", "_") for header in table.headers]
        return [dict(zip(keys, row, strict=True)) for row in table.rows]

    return json.dumps({table.key: records(table) for table in tables}, ensure_ascii=False) + "\n"


def as_markdown(tables: Sequence[ReportTable]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |"

    parts = []
    for table in tables:
        headers, flush_right, rows = table.typeset()
        rule = "|".join("--:" if right else "---" for right in flush_right)
        lines = [line(headers), f"|{rule}|", *map(line, rows)]
        parts += [f"## {escaped(table.title)}", "\n".join(lines), escaped(table.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_latex(tables: Sequence[ReportTable]) -> str:
    """Needs the booktabs package."""

    def escaped(text: str) -> str:
        return re.sub("-(?=-)", "-{}", text.translate(_LATEX))

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    parts = []
    for table in tables:
        headers, flush_right, rows = table.typeset()
        columns = "".join("r" if right else "l" for right in flush_right)
        caption = escaped(f"{table.title}. {table.note}".strip())
        lines = [
            *(r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"),
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(headers), r"\midrule"),
            *map(line, rows),
            *(r"\bottomrule", r"\end{tabular}", r"\end{table}"),
        ]
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


FORMATS: dict[str, Callable[[Sequence[ReportTable]], str]] = {
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "latex": as_latex,
}
