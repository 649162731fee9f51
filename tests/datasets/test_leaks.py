"""With no option, splits and exclusions share no board, and figures mean what they are called."""

import csv
import json
import shutil

import numpy as np
import pytest

from pipeline.datasets import producer
from pipeline.datasets.sources import spooled
from pipeline.errors import InputError, UnfitHostError
from pipeline.files.new_instance import NewInstance
from pipeline.search.domains.tiles.domain import TileDomain
from tests import oracle
from tests.bench import Bench
from tests.upgrades.test_upgrades import restore


def orbit(state):
    """A square board and its reflection in the diagonal through the blank's home."""
    board = oracle.board_of(state)
    side = int(len(board) ** 0.5)
    flip = [cell % side * side + cell // side for cell in range(len(board))]
    return frozenset({board, tuple(board[c] and flip[board[c] - 1] + 1 for c in flip)})


def exported(bench, line):
    bench.run(f"export {line} out.csv")
    with (bench.folder / "out.csv").open() as file:
        return {orbit(row["state"]) for row in csv.DictReader(file)}


def test_the_paths_of_two_splits_share_nothing(bench):
    bench.run("label d --puzzle 3x3 --sample 300")
    train, test = (exported(bench, f"d --paths --split {split}") for split in ("train", "test"))
    assert not train & test
    assert train > exported(bench, "d --split train")
    assert test >= exported(bench, "d --split test")
    assert train & exported(bench, "d --paths --split test --overlapping")


@pytest.mark.parametrize(
    "sampler", ["--within 9", "--sample 300 --walk 9", "--per-depth 20 --depths 1-9"]
)
def test_an_exclusion_covers_mirror_images_and_paths(bench, sampler):
    bench.run("""label "it's" --puzzle 3x3 --sample 30 --walk 4-9 --seed 5""")
    bench.run(f"""label b --puzzle 3x3 {sampler} --exclude "it's" """)
    whole = "--paths --percentages 100,0,0"
    for options in ("", whole):
        a, b = (exported(bench, f"{name} {options}") for name in ('"it\'s"', "b"))
        assert not a & b
    assert a >= exported(bench, '"it\'s"')
    assert b >= exported(bench, "b")


def test_an_excluded_dataset_does_not_grow_into_the_one_that_excluded_it(bench):
    bench.run("label a --puzzle 2x3 --sample 60")
    bench.run("label b --puzzle 2x3 --sample 60 --seed 1 --exclude a")
    with pytest.raises(InputError, match="'b' excluded 'a', and holds"):
        bench.run("label a --puzzle 2x3 --sample 150 --extend")


def test_a_released_exclusion_keeps_its_rows(bench):
    restore(bench.site)
    states = "SELECT state FROM labels WHERE dataset = '{}' ORDER BY number"
    apart, others = (bench.site.rows(states.format(name)) for name in ("apart", "others"))
    assert {orbit(state) for (state,) in apart} & {orbit(state) for (state,) in others}
    bench.run("label others --puzzle 2x2 --all --exclude apart")
    assert bench.site.rows(states.format("others")) == others


def test_a_ratio_of_costs_is_not_rounded_down(either_site):
    bench = Bench(either_site)
    bench.run("label d --puzzle 2x3 --sample 40")
    bench.run("run d --algorithm greedy --heuristic manhattan")
    pairs = either_site.rows("SELECT length(solution), optimal_cost FROM results")
    truth = np.mean([length / float(optimal) for length, optimal in pairs])
    assert truth > 1.01
    for figure in ("cost / optimal_cost", "suboptimality"):
        assert float(either_site.value(f"SELECT avg({figure}) FROM results")) == pytest.approx(
            truth
        )
    assert "." not in bench.run("sql --format csv", "SELECT cost, optimal_cost FROM results")


def test_a_run_with_no_profit_is_not_left_out_of_the_suboptimality(either_site):
    bench = Bench(either_site)
    bench.run("label d --domain knapsack --size 6 --sample 4")
    bench.run("run d --algorithm greedy")
    assert either_site.value("SELECT max(cost) FROM results") == 0
    mean = bench.run("sql --format json", "SELECT avg(suboptimality) AS mean FROM results")
    assert json.loads(mean) == [{"mean": "inf"}]
    assert "infinitely far from the optimum on 4" in " ".join(bench.run("report d").split())


def test_the_mean_error_is_absolute_and_is_given_for_each_split(bench):
    bench.run("label d --puzzle 2x3 --all")
    rows = bench.site.rows("SELECT state, optimal_cost, split FROM labels ORDER BY number")
    sizes = {"train": 0.5, "validation": 1, "test": 3}
    errors = np.array([sizes[split] * (-1) ** n for n, (*_, split) in enumerate(rows)])
    lines = (
        f"{state},{cost + error}\n" for (state, cost, _), error in zip(rows, errors, strict=True)
    )
    bench.write("net.csv", "state,prediction\n" + "".join(lines))

    found = bench.check("d", "net.csv", status=1)["heuristics"]["net.csv"]
    assert found["mean_error"] == pytest.approx(abs(errors).mean())
    assert found["mean_shortfall"] == pytest.approx(-errors.mean())
    assert {split: each["mean_error"] for split, each in found["by_split"].items()} == sizes
    assert json.dumps(bench.report("d")["quality-by-split"]).count('"test"') == 1


def test_more_files_extend_a_dataset_of_one(bench):
    bench.write("one.txt", "123405\n123045\n")
    bench.write("two.txt", "120453\n")
    label = "label d --puzzle 2x3 --goal blank-last --extend --from"
    bench.run(f"{label} one.txt")
    with pytest.raises(InputError, match="differ from those of dataset 'd' at number 1"):
        bench.run(f"{label} two.txt one.txt")
    bench.run(f"{label} one.txt two.txt")
    assert bench.site.rows("SELECT optimal_cost FROM labels ORDER BY number") == [(1,), (2,), (1,)]


def test_a_producer_that_another_has_overtaken_may_go_back():
    with spooled(TileDomain("2x2"), "file", map(NewInstance, map(str, range(500)))) as source:
        assert source.states(0, 450)[-1] == "449"
        assert source.states(300, 302) == ["300", "301"]


@pytest.mark.parametrize("walk", ["", "--walk 50"])
def test_a_dataset_that_cannot_fit_the_disk_is_refused_at_the_start(bench, monkeypatch, walk):
    usage = shutil.disk_usage(bench.folder)._replace(free=10**10)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(producer, "store", None)
    with pytest.raises(UnfitHostError, match=r"1,000,000,000 instances needs .* GB of disk"):
        bench.run(f"label d --puzzle 4x4 --sample 1e9 {walk}")
    assert not bench.site.value("SELECT count(*) FROM datasets")
