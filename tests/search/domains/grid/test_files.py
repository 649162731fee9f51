"""Maps and scenarios."""

import json

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.search.domains.grid.files.maps import read_map
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain, read_instances
from tests.files.helpers import SAVED, instances, reading

MAP = "type octile\nheight 2\nwidth 3\nmap\n..T\n@..\n"
CELLS, ROWS = [[0, 0, 1], [1, 0, 0]], ["..#", "#.."]
MAZE = ["#####", "#...#", "###.#", "#...#", "#####"]


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (MAP, ROWS),
        ("0,0,1\n1,0,0\n", ROWS),
        ("2 3\n0 0 1\n1 0 0\n", ROWS),
        ("0.0 0 1.000e+00\n1 0.0 0.0\n", ROWS),
        ("..#\n#..\n", ROWS),
        ("S . #\n# . G\n", ROWS),
        (f"{np.array(CELLS, float)}\n", ROWS),
        (f"grid = {CELLS}\n", ROWS),
        (json.dumps({"maze": CELLS}, indent=1) + "\n", ROWS),
        (f"{ROWS}\n", ROWS),
        ("#####\n#S  #\n### #\n#G  #\n#####\n", MAZE),
        ("  ##### \n  #s  # \n  ### # \n  # e # \n  ##### \n", MAZE),
        ("# # # # #\n# S     #\n# # #   #\n# G     #\n# # # # #\n", MAZE),
        (",0,1,2\n0,0,0,1\n1,1,0,0\n", ROWS),
        ("xxxxx\nx...x\nxxx.x\nx...x\nxxxxx\n", MAZE),
        ("#SG.\n....\n", ["#...", "...."]),
        ("%%%%%\n%P .%\n%%% %\n%.  %\n%%%%%\n", MAZE),
        ("#,#,#,#,#\n#,,,,#\n#,#,#,,#\n#,,,,#\n#,#,#,#,#\n", MAZE),
    ],
)
def test_maps_as_people_save_them(write, saved, text, rows):
    assert read_map(write(saved(text))).rows == rows


@pytest.mark.parametrize(
    ("text", "message", "options", "rows"),
    [
        ("0,1,\n0,0,\n", "cells, or only padding", "--blanks open", [".#.", "..."]),
        ("0,1,\n0,0,\n", "cells, or only padding", "--blanks padding", [".#", ".."]),
        ("# # \n#   \n", "cells, or only padding", "--blanks open", ["#.#.", "#..."]),
        ("0,,1\n0,0,0\n", "line 1: a cell is empty", "--blanks walls", [".##", "..."]),
        ("+-+\n| |\n+ +\n", r"line 1: '\+' is not a cell", "--walls +|-", ["###", "#.#", "#.#"]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(write, text, message, options, rows):
    with pytest.raises(InputError, match=f"{message}.*{options.split()[0]}"):
        read_map(write(text))
    assert read_map(write(text), reading=reading(options)).rows == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 0.1\n", "line 1: '.' is not a cell"),
        ("....\n#oko\n....\n", "line 2: 'k' is not a cell"),
        ("001\n10\n", "line 2: found 2 cells"),
        ("..#\n#.\n", "line 2: found 2 cells"),
        ("001\n120\n", "line 2: '2' is not a cell"),
        ("#####\n#key#\n#####\n", "line 2: 'k' is not a cell"),
        (MAP + "...\n", "line 2: the height is 2, but found 3"),
        ('{"grid": [[0, 1]], "start": [0, 0]}', "expected only a list of rows"),
    ],
)
def test_errors_give_the_file_the_line_and_the_reason(write, text, message):
    with pytest.raises(InputError, match=rf"input\.txt.*{message}"):
        read_map(write(text))


def test_scenarios_give_x_before_y(write):
    path = write("version 1\n0\tmy map.map\t3\t2\t0\t0\t2\t1\t3\n", "routes")
    assert instances(path, map=write(MAP)) == [("0,0 -> 1,2", 3, None)]
    assert instances(path, map=write(MAP), connectivity=4) == [("0,0 -> 1,2", None, None)]
    with pytest.raises(InputError, match="line 2: this is for a map of 2x3"):
        instances(path, map=write("..."))


def test_routes_on_land_keep_the_definition_of_stored_datasets(write):
    problem = ProblemOptions(map=write(MAP.replace("T", "W")))
    stored = '{"domain": "grid", "rows": ["..#", "#.."], "connectivity": 8}'
    assert make_domain(problem, 0, {}).dumps() == stored
    with read_instances(problem, [write("0,0 -> 1,2", "routes")], {}) as (domain, _):
        assert domain.dumps() == stored
