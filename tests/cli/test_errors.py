import subprocess
import sys

import pytest

FROM_FILE = "label d --puzzle 2x2 --goal blank-last --from"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "solve '1 2 3 4 5 6 7 8 9 10 10 12 13 14 15 0'",
            "tile 10 is repeated, tile 11 is missing",
        ),
        ("solve 123450", "6 tiles do not make a square"),
        ("solve 1230 --goal sideways", "unknown goal 'sideways'"),
        ("label d --puzzle 1x9 --all", "1x9"),
        ("label d --puzzle 4x4 --all", "use --sample"),
        ("label d --puzzle 2x2 --sample 13", "only 12 states"),
        ("label d --puzzle 2x2 --sample 0", "'0' is not a whole number from 1"),
        ("label d --puzzle 2x2", "give one of"),
        ("label '' --puzzle 2x2 --all", "name must be"),
        ("label d --puzzle 2x2 --all --detach", "HSTAR_BROKER"),
        ("label d --puzzle 2x2 --all --max-seconds nan", "nan"),
        ("label d --puzzle 2x2 --all --db nowhere/d.db", "there is no folder"),
        ("label d --puzzle 3x3 --all --tiles 1,2 --tiles 2,3", "overlap in tile 2"),
        ("label d --puzzle 5x5 --sample 1 --tiles 1-8", "GB of memory"),
        ("label d --puzzle 2x2 --from good.txt", "--goal"),
        (f"{FROM_FILE} bad.txt", "bad.txt, line 3: tile 1 is repeated"),
        (f"{FROM_FILE} wide.txt", "wide.txt: not UTF-8"),
        (f"{FROM_FILE} long.txt", "long.txt, line 1: longer than the limit"),
        (f"{FROM_FILE} empty.txt", "empty.txt holds no boards"),
        (f"{FROM_FILE} absent.txt", "absent.txt"),
        (f"{FROM_FILE} good.txt bad.txt", "bad.txt, line 3"),
        ("label d --puzzle 2x2 --all --walk 5", "--walk goes with --sample"),
        ("export d d.csv", "holds no datasets yet"),
        ("sql 'SELECT 1'", "holds no datasets yet"),
        ("status --db good.txt", "not a database"),
        ("pdb verify nothing", "no table 'nothing'"),
        ("worker", "HSTAR_BROKER"),
        ("frobnicate", "frobnicate"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(bench, line, message):
    files = {"good": b"1230\n", "bad": b"1230\n\n1130\n", "empty": b"\n", "long": b"1" * 2**21}
    for name, content in (files | {"wide": "1230".encode("utf-16")}).items():
        (bench.folder / f"{name}.txt").write_bytes(content)
    result = bench.attempt(line)
    assert message in result.err
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert not (bench.folder / "hstar.db").exists()


def test_empty_standard_input_gets_one_line(site):
    result = site.run(f"{FROM_FILE} -", status=2)
    assert "standard input holds no boards" in result.err
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert not (site.folder / "hstar.db").exists()


def test_help_imports_nothing_heavy():
    heavy = "{'numpy', 'numba', 'sqlalchemy', 'celery', 'rich', 'pyarrow', 'matplotlib'}"
    script = f"import sys, pipeline.cli.main; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
