"""The tutorial, run as it is printed, must print what it shows."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()
TIME = re.compile(r" in \d[^:\n]*:|(0\.\d{3,}|\S+e-\d+)$", re.MULTILINE)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def steady(output):
    """Without the times, or the widths of the columns that hold them."""
    return re.sub(r"([ ─])\1+", r"\1", TIME.sub("TIME", output))


def test_the_tutorial(bench, in_this_process, capsys):
    statuses = {}
    for block in blocks("console"):
        line, shown = block.removeprefix("$ hstar ").split("\n", 1)
        result = bench.attempt(line)
        statuses[line] = result.status
        parts = map(re.escape, steady(shown).split("...\n"))
        assert re.fullmatch(".*".join(parts), steady(result.out), re.DOTALL), result
    failed = [(line.split()[0], status) for line, status in statuses.items() if status]
    assert failed == [("check", 1)]
    assert "greedy manhattan" in (bench.folder / "eight.html").read_text()

    [program], [shown] = blocks("python"), blocks("text")
    capsys.readouterr()
    exec(program, {})
    assert capsys.readouterr().out == shown
