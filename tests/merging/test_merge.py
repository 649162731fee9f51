import gzip
import shutil
from itertools import count
from pathlib import Path

import pytest

import hstar
from db.schema import metadata
from pipeline.merging.checks import CONTENTS
from scripts.lab.site import Site
from tests.bench import PANCAKES, Bench
from tests.merging.helpers import beside, dataset_in, every_view, killed_at, rows_of

LABEL = "label d --puzzle 3x3 --sample 30"
RELEASED = Path(__file__).parents[1] / "upgrades" / "0.1.0"


@pytest.fixture(scope="module")
def made_once(tmp_path_factory, empty_store):
    with Site(tmp_path_factory.mktemp("shards")) as site, pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipeline.jobs.queueing._FEWEST_JOBS", 2)
        for shard in ("1/1", "1/2", "2/2", "1/3", "2/3", "3/3"):
            file = shutil.copy(empty_store, site.folder / f"{shard.replace('/', 'of')}.db")
            Bench(site).run(LABEL, "--shard", shard, db=file)
    return site.folder


@pytest.fixture(autouse=True)
def whole(made_once, tmp_path, stores):
    """The test's folder gets 1of2.db and the like."""
    for file in made_once.glob("*of*.db"):
        shutil.copy(file, tmp_path)
    stores("hstar.db")
    return dataset_in(Site(made_once, db=made_once / "1of1.db"))


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*of*")}


def test_missing_shards_are_named_and_any_that_cover_the_rest_will_do(bench, whole):
    before = files_in(bench.folder)
    result = bench.attempt("merge 1of3.db 1of3.db ./1of3.db hstar.db")
    assert (result.status, "has 10 of 30 rows, and lacks shards 2-3 of 3" in result.err) == (
        3,
        True,
    )
    assert "lacks shard 1 of 2, or else shards 2-3 of 3" in bench.attempt("merge 2of2.db").err
    assert bench.site.rows("SELECT * FROM labels") == []
    bench.run("merge 1of2.db")
    assert dataset_in(bench.site) == whole
    jobs = rows_of(bench.site, "jobs")
    assert "added 0 labels; it is whole, with 30 optimal" in bench.run("merge 3of3.db 1of1.db")
    assert rows_of(bench.site, "jobs") == jobs
    assert files_in(bench.folder) == before
    [status] = hstar.open(bench.site.settings["db"]).status().datasets
    assert (status.state, status.finished, status.total) == ("done", 30, 30)


def test_a_merge_that_is_killed_at_any_moment_is_finished_by_the_same_command(
    bench, stores, whole, replace
):
    replace("pipeline.merging.parts._FIRST_PAGE", 8)
    for transaction in count(1):
        [file] = stores(f"{transaction}.db")
        with killed_at(transaction) as was_killed:
            bench.run("merge 2of2.db 1of2.db", db=file)
        if not was_killed:
            break
        site = beside(bench, file)
        assert site.rows("SELECT count(*), count(optimal_cost) FROM labels") in (
            [(0, 0)],
            [(30, 30)],
        )
        bench.run("merge 2of2.db 1of2.db", db=file)
        assert site.rows("SELECT planned FROM experiments") == [(30,)]
        assert (
            site.value("SELECT count(*) FROM jobs WHERE id NOT IN (SELECT job_id FROM runs)") == 0
        )
        assert dataset_in(site) == whole
    assert transaction > 8


def test_a_move_that_is_killed_says_so_until_it_is_repeated(bench, stores):
    bench.run("run d --algorithm greedy", db="1of1.db")
    bench.run("check d --heuristic misplaced", db="1of1.db")
    warned, arrived = 0, "SELECT count(*) FROM results UNION ALL SELECT count(*) FROM verdicts"
    for transaction in count(2):
        [file] = stores(f"{transaction}.db")
        with killed_at(transaction) as was_killed:
            bench.run("merge 1of1.db", db=file)
        if not was_killed:
            break
        if beside(bench, file).rows(arrived) != [(30,), (1,)]:
            warned += 1
            for command in ("list", "status"):
                result = bench.attempt(command, db=file)
                assert "has not ended" in result.out + result.err
        assert "30 optimal, 1 check" in bench.run("merge ./1of1.db", db=file)
        assert "has not ended" not in bench.run("status", db=file)
    assert warned > 3


def test_two_merges_may_run_at_once(either_site, whole, replace):
    replace("pipeline.merging.parts._FIRST_PAGE", 1)
    replace("pipeline.merging.parts._MOST_ROWS", 2)
    lines = "merge 1of2.db 2of2.db", "merge 3of3.db 2of3.db 1of3.db"
    commands = list(map(either_site.start, lines))
    assert [command.wait().status for command in commands] == [0, 0]
    assert dataset_in(either_site) == whole


def test_an_unfinished_shard_is_merged_again_or_finished_here(bench, stores, whole):
    stores("late.db", "here.db")
    bench.interrupt(LABEL, "--shard", "2/2", "--db", "late.db", after_jobs=1)
    for target in ("hstar.db", "here.db"):
        result = bench.attempt("merge 1of2.db late.db", db=target)
        assert (result.status, "10 rows with no label; finish" in result.err) == (3, True)
    assert "not finished" in bench.attempt("export d d.csv").err
    assert '"finished": 20' in bench.run("status --json")
    bench.run("resume", db="here.db")
    bench.run("resume", db="late.db")
    assert "added 10 labels" in bench.run("merge 1of2.db late.db")
    assert dataset_in(bench.site) == dataset_in(beside(bench, "here.db")) == whole
    bench.run("export d d.csv")


def test_limit_rows_give_way_to_better_ones_and_can_be_continued(either_bench, stores, whole):
    bench, shards = either_bench, stores("a.db", "b.db")
    for part, shard in enumerate(shards, 1):
        bench.run(f"{LABEL} --shard {part}/2 --max-cost {16 + 2 * part}", db=shard)
    bench.run("merge a.db b.db")
    bench.run("export d d.csv")
    shutil.copy(bench.folder / "a.db", bench.folder / "old.db")
    bench.run(f"{LABEL} --shard 1/2 --max-cost 20", db="a.db")
    bench.run("merge a.db old.db")
    costs = [label["optimal_cost"] for label in whole[2]]
    assert bench.column("d", "optimal_cost") == [cost if cost <= 20 else None for cost in costs]
    bench.run(LABEL)
    assert bench.column("d", "optimal_cost") == costs


@pytest.mark.parametrize(
    ("other", "difference"),
    [
        ("--puzzle 3x3 --sample 30 --seed 1", "seed 1, not 0"),
        ("--puzzle 3x3 --sample 31", "size 31, not 30"),
        ("--puzzle 3x3 --sample 30 --optimal-moves", "--optimal-moves on, not off"),
    ],
)
def test_a_part_of_another_dataset_is_refused_before_anything_is_written(
    bench, stores, other, difference
):
    bench.run(f"label d {other} --shard 2/2", db=stores("other.db")[0])
    result = bench.attempt("merge 1of2.db other.db")
    assert (result.status, difference in result.err) == (2, True)
    assert bench.site.rows("SELECT * FROM datasets") == []


def test_parts_of_different_files_are_refused_even_as_an_extension(bench, stores):
    for file, boards in zip(
        stores("a.db", "b.db", "c.db"), ("1203 1032", "1203 0132", "1032 " * 3), strict=True
    ):
        text = bench.write("boards.txt", boards.replace(" ", "\n"))
        bench.run("label d --puzzle 2x2 --goal blank-last --shard 1/2 --from", text, db=file)
    assert "the instances differ" in bench.attempt("merge a.db b.db").err
    assert "another instance" in bench.attempt("merge --extend a.db c.db").err
    assert bench.site.value("SELECT size FROM datasets") == 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("runs SET solution = substr(solution, 2) || 'U'", "does not replay"),
        ("runs SET solution = 'é' || substr(solution, 2)", "does not replay"),
        ("runs SET cost = cost - 2, lower_bound = cost - 2", "does not have the cost"),
        ("runs SET lower_bound = 3", "does not have the cost"),
        ("runs SET status = 'unsolvable', cost = NULL, solution = NULL", "it is solvable"),
        ("runs SET job_id = 99", "no finished job"),
        ("instances SET state = '1 2 3 4 5 6 7 0 8'", "does not replay"),
        ("instances SET state = '999 x'", "does not replay"),
    ],
)
def test_a_tampered_row_is_refused(bench, change, reason):
    with beside(bench, "2of2.db") as site:
        site.change(f"UPDATE {change} WHERE number = 2")
    result = bench.attempt("merge 1of2.db 2of2.db")
    assert (result.status, reason in result.err) == (2, True)
    assert "2of2.db: number 2 of 'd' is refused" in result.err
    assert bench.site.value("SELECT count(*) FROM runs") == 15


@pytest.mark.parametrize(
    "change",
    [
        "solution = solution || 'UD', cost = cost + 2, lower_bound = cost + 2",
        "status = 'limit', solution = NULL, cost = NULL, lower_bound = cost + 1",
    ],
)
def test_two_proofs_that_disagree_are_refused(bench, change):
    with beside(bench, "2of2.db") as site:
        site.change(f"UPDATE runs SET {change} WHERE number = 2")
    assert "contradicts" in bench.attempt("merge 1of1.db 2of2.db").err


def test_shards_that_chose_other_tables_merge(bench, stores):
    label = "label e --puzzle 3x3 --sample 30"
    for part, file in enumerate(stores("a.db", "b.db"), 1):
        bench.run(f"{label} --shard {part}/2 --tiles 1-{part + 2} --tiles {part + 3}-8", db=file)
    assert "different tables" in bench.attempt("merge a.db b.db 1of1.db").err
    assert bench.column("e", "optimal_cost") == bench.column("d", "optimal_cost")
    assert bench.site.value("SELECT count(sha256) FROM pattern_databases") == 4


def test_a_store_moves_to_postgresql_and_back_with_all_its_work(labelled, postgres):
    bench, url = labelled, postgres.url(postgres.new_database())
    bench.run("label bags --domain knapsack --size 8 --sample 6")
    bench.run("run six --algorithm greedy --split test")
    bench.check("eight", "manhattan", "2*manhattan", status=1)
    bench.run("check six --heuristic manhattan --split train")
    bench.run("check --puzzle 2x2 --all --heuristic misplaced")
    expected = every_view(bench.site)
    assert all(expected[view] for view in ("labels", "results", "estimates", "dominance"))
    for source, target in [("hstar.db", url), (url, "back.db"), ("back.db", "hstar.db")]:
        bench.run("merge", source, db=target)
        with Site(bench.folder, db=url) if target == url else beside(bench, target) as site:
            assert every_view(site) == expected
            assert site.value("SELECT count(*) FROM checks") == 3
        assert {each.state for each in hstar.open(site.settings["db"]).status().work} == {"done"}


def test_a_later_check_of_a_heuristic_replaces_an_earlier_one_in_any_order(bench):
    shutil.copy(bench.folder / "1of1.db", bench.folder / "later.db")
    bench.run("check d --heuristic manhattan --heuristic misplaced", db="1of1.db")
    bench.run("check d --heuristic manhattan --heuristic zero", db="later.db")
    bench.run("merge later.db 1of1.db")
    found = bench.site.rows("SELECT heuristic, check_id FROM checked_heuristics")
    assert sorted(found) == [("manhattan", 1), ("misplaced", 2), ("zero", 1)]


def test_experiments_that_only_share_a_name_are_refused(bench):
    bench.run("merge 1of1.db")
    bench.run("run d --algorithm astar --name mine")
    bench.run("run d --algorithm greedy --name mine", db="1of1.db")
    assert "only that name in common" in bench.attempt("merge 1of1.db").err


def test_a_heuristics_name_keeps_one_meaning(bench):
    bench.run("merge 1of1.db")
    bench.run("check d --heuristic net=misplaced")
    bench.run("run d --algorithm astar --heuristic net=manhattan", db="1of1.db")
    bench.run("merge 1of1.db")
    assert bench.site.rows("SELECT DISTINCT identity FROM results") == [("manhattan",)]
    assert bench.site.rows("SELECT * FROM verdicts") == []
    bench.run("run d --algorithm greedy --heuristic other=manhattan")
    bench.run("run d --algorithm idastar --heuristic other=misplaced", db="1of1.db")
    assert "'other' means another heuristic" in bench.attempt("merge 1of1.db").err


def test_a_store_of_the_first_release_is_read_as_it_is(bench):
    stored = gzip.decompress((RELEASED / "stopped.db.gz").read_bytes())
    for name in ("old.db", "upgraded.db"):
        (bench.folder / name).write_bytes(stored)
    plugin = shutil.copy(RELEASED / "pancakes.py.txt", bench.folder / "pancakes.py")
    bench.run("merge old.db --plugin", plugin, status=3)
    assert (bench.folder / "old.db").read_bytes() == stored
    bench.run("list", db="upgraded.db")
    assert every_view(bench.site) == every_view(beside(bench, "upgraded.db"))


def test_the_log_of_a_shard_that_was_killed_is_read_and_left_as_it_is(bench, whole):
    with beside(bench, "2of2.db") as live:
        live.change("UPDATE jobs SET host = 'far'")
        for ending in ("", "-wal"):
            shutil.copy(bench.folder / f"2of2.db{ending}", bench.folder / f"copy-of.db{ending}")
    before = files_in(bench.folder)
    bench.run("merge copy-of.db", status=3)
    assert bench.site.rows("SELECT DISTINCT host FROM jobs") == [("far",)]
    assert files_in(bench.folder).items() >= before.items()


def test_the_manuals_shards(bench):
    page = (Path(__file__).parents[2] / "docs" / "shards.md").read_text()
    first, second, *rest = page.split("```sh\n")[1].partition("```")[0].splitlines()
    bench.run(first.removeprefix("hstar"))
    assert bench.run("list --db part-1.db").splitlines()[-1] in page
    for line in (second, *rest):
        bench.run(line.removeprefix("hstar"))
    assert bench.column("demo", "status") == ["optimal"] * 300


def test_a_plug_in_is_needed_to_replay_its_paths(bench, stores):
    bench.run("label p --sample 3 --domain", f"{PANCAKES}:Pancakes", db=stores("p.db")[0])
    assert "--plugin" in bench.attempt("merge 1of1.db p.db").err
    assert bench.site.rows("SELECT * FROM datasets") == []


def test_the_library_labels_and_merges_shards(bench):
    with bench._surroundings({}):
        shard = hstar.open("mine.db").label("d", "3x3", sample=30, shard=(2, 2))
        assert (shard.statuses, "lacks shard 1 of 2" in shard.incomplete) == ({"optimal": 15}, True)
        store = hstar.open("hstar.db")
        assert not store.merge(Path("mine.db")).is_complete
        assert store.merge(Path().glob("1of2*"), only="d").is_complete
        assert len(store.load("d")) == 30
        with pytest.raises(hstar.StoreError, match="there is no database"):
            store.merge("typo.db")
        with pytest.raises(hstar.InputError, match="has a dataset 'e'"):
            store.merge("mine.db", only="e")


def test_every_table_is_either_merged_or_known_to_stay_behind():
    merged = {"datasets", "worlds", "instances", "shards", "experiments", "runs", "jobs", "checks"}
    merged |= {"pattern_databases", "pattern_database_values", "experiment_tables", "check_tables"}
    of_work_in_progress = {"workers", "worker_capacities", "hard_boards", "spooled_blocks"}
    of_work_in_progress |= {
        "pattern_database_parts",
        "pattern_database_requests",
        "unfinished_merges",
    }
    assert set(metadata.tables) - {table.name for table in CONTENTS} == merged | of_work_in_progress
