import json
import re
import sys

import pytest

from pipeline.cli.output import write_data
from pipeline.library import bars
from pipeline.library.reminder import LimitReminder
from pipeline.library.waiting import _build_bars
from scripts.lab.servers import wait_until

NAME = "a\x1b]0;title\x07\x9b2Jb"
PLUGIN = f"""
class Line:
    def parse(self, text): return int(text)
    def format(self, state): return str(state) + {NAME!r} * (state == 1)
    def is_goal(self, state): return state == 0
    def successors(self, state): yield {NAME!r}, state - 1, 1
"""


def is_harmless(text):
    return text.replace("\n", "").isprintable()


def test_control_characters_in_names_are_spelled_out(bench, tmp_path):
    (tmp_path / "line.py").write_text(PLUGIN)
    line = "solve 2 --domain line.py:Line --trace"
    result = bench.attempt(line)
    assert (result.status, r"a\x1b]0;title\x07\x9b2Jb" in result.out) == (0, True), result
    assert is_harmless(result.out)
    assert NAME in json.loads(bench.attempt(f"{line} --json").out)["solution"]
    assert is_harmless(bench.attempt("solve --from", NAME).err)


def test_data_is_exact_for_a_program_and_harmless_on_a_terminal(monkeypatch):
    class Stream(str):
        def isatty(self):
            return self == "terminal"

        def write(self, text):
            written[self] = text

    written = {}
    for kind in ("pipe", "terminal"):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", Stream(kind))
            write_data(f"{NAME}\n")
    assert written["pipe"] == f"{NAME}\n"
    assert is_harmless(written["terminal"])


def test_a_log_gets_one_short_line_for_many_tables(monkeypatch, capsys):
    monkeypatch.setattr(bars, "_LOG_SECONDS", -1)
    with bars.Bars() as shown:
        shown.show(_build_bars({"a": 0.5, "b": 0.0} | dict.fromkeys(map(str, range(42)))))
    line = "building a: 50%; building b: 0%; waiting for table 0 and 41 more\n"
    assert capsys.readouterr().err == line


def test_a_command_claims_no_work_that_is_not_going_on(bench, monkeypatch):
    monkeypatch.setattr(bars, "_LOG_SECONDS", -1)
    log = bench.attempt("pdb build --puzzle 2x3 --tiles 1,2").err
    assert re.fullmatch(r"waiting for table 2x3\S+\n", log)


def test_the_reminder_comes_once_and_only_when_searching_gets_nowhere(monkeypatch):
    def reminded_at(observations, is_needed=True, compiled_at=0):
        said, now = [], 0
        monkeypatch.setattr("pipeline.library.reminder.monotonic", lambda: now)
        monkeypatch.setattr("pipeline.library.reminder.is_compiling", lambda: now < compiled_at)
        reminder = LimitReminder(lambda _: said.append(now), is_needed)
        for finished, is_searching in observations:
            reminder.observe(finished, is_searching=is_searching)
            now += 5
        return said

    stuck = [(0, True)] * 9
    assert reminded_at(stuck) == [10]
    assert reminded_at(stuck, compiled_at=12) == [20]
    assert reminded_at(stuck, is_needed=False) == []
    assert reminded_at([(0, False)] * 3 + stuck) == [20]
    assert reminded_at((n, True) for n in range(9)) == []


def test_solve_label_and_run_say_how_to_limit_an_endless_search(site, replace):
    replace("pipeline.library.reminder._PATIENCE_SECONDS", 0.1)
    (site.folder / "slow.py").write_text(
        "import time" + PLUGIN.replace("state == 0", "time.sleep(0.1) or False")
    )
    (site.folder / "one.txt").write_text("5\n")
    label = "--domain slow.py:Line --from one.txt --workers 1"
    commands = [site.start("solve 5 --domain slow.py:Line"), site.start(f"label a {label}", db="a")]
    assert "no limit" not in site.run(f"label d {label} --max-nodes 2").err
    commands.append(site.start("run d --algorithm bfs --plugin slow.py --workers 1"))
    wait_until(lambda: all("--max-seconds" in each.err or not each.is_alive for each in commands))
    assert all(each.is_alive for each in commands), [each.err for each in commands]


@pytest.mark.parametrize("table", ["board\n1203\n", "board,solution\n1203,R\n"])
def test_label_suggests_each_next_step_once(bench, table):
    line = "label d --puzzle 2x2 --goal blank-last --from"
    advice = bench.attempt(line, bench.write("d.csv", table)).err
    assert sorted(re.findall(r"hstar (\w+)", advice)) == ["check", "report", "sql"]
    assert ("To mark the answers" in advice) == ("solution" in table)
