import click
import pytest

from pipeline.cli.main import hstar as root
from pipeline.errors import InputError
from scripts.lab.site import Site
from tests.bench import Bench


def options_below(command, path=""):
    yield from ((path, each) for each in command.params if isinstance(each, click.Option))
    for name, below in getattr(command, "commands", {}).items():
        yield from options_below(below, f"{path} {name}")


def test_no_command_takes_a_single_valued_option_twice(bench):
    refused = set()
    for path, option in options_below(root):
        name = option.opts[0]
        if option.secondary_opts:
            result = bench.attempt(path, name, option.secondary_opts[0])
        elif not (option.is_flag or option.multiple):
            result = bench.attempt(path, name, "1", f"{name}=2")
        else:
            continue
        assert (result.status, name in result.err) == (2, True)
        assert "given 2 times" in result.err
        refused.add(f"{path} {name}".strip())
    assert {"label --backtrack", "solve --algorithm", "pdb plan --puzzle", "list --db"} <= refused


def test_lists_and_plain_flags_may_be_repeated_and_help_always_answers(bench):
    assert (
        bench.attempt("pdb plan --puzzle 2x3 --tiles 1,2 --tiles 3,4,5 --json --json").status == 0
    )
    assert "List the datasets" in bench.attempt("list stray --help").out


@pytest.mark.parametrize(
    "line",
    [
        "label \udcff --puzzle 2x2 --all",
        "label d --puzzle 2x2 --from \udcff.txt",
        "sql \"SELECT '\udcff'\"",
        "export d \udcff.csv",
        "check d --heuristic \udcff",
        "pdb remove a \udcff",
    ],
)
def test_an_argument_that_is_not_utf8_is_refused(bench, tmp_path, line):
    (tmp_path / "\udcff.txt").write_text("1230\n")
    result = bench.attempt(line)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "is not UTF-8" in result.err
    assert not (tmp_path / "hstar.db").exists()


def test_factors_too_large_to_add_up_are_refused_before_any_work(bench, tmp_path):
    result = bench.attempt("check --puzzle 2x2 --all --heuristic 1e99*1e99*1e99*1e99*manhattan")
    assert (result.status, "too large" in result.err) == (2, True)
    assert not (tmp_path / "hstar.db").exists()


def test_a_folder_that_is_not_utf8_can_be_worked_in(tmp_path):
    with Site(tmp_path / "\udcff") as site:
        Bench(site).run("label d --puzzle 2x2 --all")
        Bench(site).run("export d d.parquet")
        assert (site.folder / "d.parquet").read_bytes().startswith(b"PAR1")


def test_estimates_too_large_to_add_up_end_a_check_with_a_reason(bench):
    bench.write("big.py", "def h(boards): return [1e99] * len(boards)")
    with pytest.raises(InputError, match="too large"):
        bench.run("check --puzzle 2x2 --all --heuristic 1e99*big.py:h")
