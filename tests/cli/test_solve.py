import json

import pytest


@pytest.mark.parametrize(
    ("arguments", "cost"),
    [
        ("187432650", None),
        ("012843765 --goal 123804765", 4),
        ("4 5 x 1 2 3 --puzzle 2x3", 21),
        ("'2 8 7 11/5 0 4 15/13 9 14 3/1 10 6 12'", 42),
        ("123456780", 0),
    ],
)
def test_boards_that_other_solvers_get_wrong(bench, arguments, cost):
    answer = json.loads(bench.run(f"solve --json {arguments}"))
    assert (answer["status"], answer["cost"]) == ("unsolvable" if cost is None else "optimal", cost)
    assert {"solution", "expanded", "generated", "seconds"} <= answer.keys()
    assert not (bench.folder / "hstar.db").exists()


def test_the_board_is_drawn_with_its_answer(bench):
    out = bench.run("solve 1203")
    assert "│ 1 │ 2 │\n├───┼───┤\n│   │ 3 │" in out
    assert "optimal: 1 move\nthe blank moves: R\n" in out
    assert "--goal blank-first" in bench.run("solve 0123")
    assert "limit: at least 31 moves" in bench.run("solve 867254301 --max-cost 30")
