"""The tutorial, run as it is printed, must print what it shows."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def steady(output):
    """Without the widths of the columns, which depend on the times in them."""
    return re.sub(r"([ ─])\1+", r"\1", output)


def pattern(shown):
    """Three dots stand for any lines if they have a line to themselves, and else for a time."""
    lines = steady(shown).splitlines(keepends=True)
    time = r"\d[^:\n]*"
    return "".join(
        r"(.*\n)*" if line == "...\n" else time.join(map(re.escape, line.split("...")))
        for line in lines
    )


def test_the_tutorial(bench, in_this_process, capsys):
    statuses = {}
    for block in blocks("console"):
        line, shown = block.removeprefix("$ hstar ").split("\n", 1)
        result = bench.attempt(line)
        statuses[line] = result.status
        assert re.fullmatch(pattern(shown), steady(result.out)), result
    failed = [(line.split()[0], status) for line, status in statuses.items() if status]
    assert failed == [("check", 1)]
    assert "greedy manhattan" in (bench.folder / "eight.html").read_text()

    [program], [shown] = blocks("python"), blocks("text")
    capsys.readouterr()
    exec(program, {})
    assert capsys.readouterr().out == shown
