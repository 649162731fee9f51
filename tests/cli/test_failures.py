"""Whatever goes wrong, there is no traceback, and the exit status is not that of a violation."""

import os
import subprocess

import pytest

from pipeline.cli.main import hstar as root
from scripts.lab.site import HSTAR


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "out of memory"),
        (EOFError("Ran out of input"), "unexpected EOFError: Ran out of input"),
        (ImportError("failed to map segment\nmore"), "unexpected ImportError: failed to map"),
        (SystemExit(1), "unexpected SystemExit"),
        (OSError("no number"), "unexpected OSError: no number"),
        (PermissionError(13, "Permission denied", "a\x1b\nb"), r"a\x1b\nb: Permission denied"),
        (ValueError("bad redis://:s3cret@host"), "unexpected ValueError: bad ***"),
    ],
)
def test_an_unforeseen_error_gets_one_line_and_status_3(bench, monkeypatch, error, message):
    def fail(**_):
        raise error

    monkeypatch.setattr(root.commands["list"], "callback", fail)
    result = bench.attempt("list")
    assert (result.status, result.err.count("\n")) == (3, 1)
    assert message in result.err
    traced = bench.attempt("list", traceback=1).err
    assert "in fail" in traced
    assert "s3cret" not in traced


@pytest.mark.parametrize("line", ["--help", "pdb plan --puzzle 2x2"])
def test_a_closed_pipe_ends_a_command_quietly(tmp_path, line):
    reader, writer = os.pipe()
    os.close(reader)
    environment = os.environ | {"HSTAR_TABLES": str(tmp_path)}
    done = subprocess.run(
        [HSTAR, *line.split()], stdout=writer, stderr=subprocess.PIPE, env=environment
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_output_that_cannot_be_written_is_an_error(site):
    result = site.run("--help", prefix=["sh", "-c", 'exec "$@" 1</dev/null', "-"], status=3)
    assert result.err.count("\n") == 1
    site.run("frobnicate", prefix=["sh", "-c", 'exec "$@" 2</dev/null', "-"], status=2)


def test_a_library_that_cannot_be_loaded_gets_one_line(site):
    (site.folder / "click.py").write_text("raise ImportError('failed to map segment')")
    result = site.start("list", prefix=["env", f"PYTHONPATH={site.folder}"]).wait()
    assert (result.status, result.err.count("\n")) == (3, 1)
    assert "failed to map segment" in result.err


def under(limit):
    return ["sh", "-c", f'ulimit {limit}; exec "$@"', "-"]


@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_too_low_a_ulimit_gets_one_line_at_the_start(site, flag):
    result = site.run("solve 1203", prefix=under(f"{flag} 200000"), status=2)
    assert result.err == f"error: `ulimit {flag}` is 200000, but hstar needs at least 700000\n"


def test_a_search_keeps_within_the_lowest_ulimit_whatever_memory_it_is_offered(site):
    line = "solve '1 5 9 13/2 6 10 14/3 7 11 15/4 8 12 0' --algorithm astar --heuristic manhattan"
    result = site.run(f"{line} --max-memory 500GB", prefix=under("-v 700000"))
    assert "stopped by memory" in result.out


def test_more_memory_than_the_host_has_is_only_an_upper_limit(bench):
    line = "solve 123456078 --algorithm astar --heuristic manhattan --max-memory 500TB"
    assert "optimal: 2 moves" in bench.attempt(line).out
