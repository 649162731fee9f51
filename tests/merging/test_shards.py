import io
import random
import shutil
import sys
from collections import Counter
from itertools import chain

import pytest

from db.shards import Shard
from pipeline.search.domains.tiles.domain import TileDomain
from tests.bench import PANCAKES, Bench
from tests.merging.helpers import beside, dataset_in, killed_at

SIX = TileDomain("2x3", "blank-last")
TILES = "--puzzle 2x3 --goal blank-last"
SOURCES = {
    "sample": "--puzzle 3x3 --sample 40 --seed 5 --optimal-moves",
    "limits": "--puzzle 3x3 --sample 40 --max-cost 21",
    "all": TILES + " --all",
    "walks": TILES + " --sample 40 --walk 3-30",
    "within": TILES + " --within 7",
    "quota": TILES + " --per-depth 4 --depths 3-8",
    "pool": TILES + " --per-depth 3 --pool other",
    "excluding": TILES + " --sample 40 --exclude other",
    "excluding walks": TILES + " --sample 40 --walk 9 --exclude other",
    "files": TILES + " --from boards.csv",
    "piped": TILES + " --from -",
    "pancakes": "--puzzle pancake-5 --sample 20",
    "hanoi": "--puzzle hanoi-3 --sample 20",
    "grid": "--domain grid --size 9x9 --connectivity 8 --sample 20",
    "graph": "--graph roads.csv --goal c --all",
    "knapsack": "--domain knapsack --size 8 --sample 12 --max-nodes 30",
    "tours": "--domain tsp --size 6 --sample 2",
    "plug-in": f"--domain {PANCAKES}:Pancakes --param size=4 --sample 12",
}


@pytest.fixture
def bench(site, stores, replace, monkeypatch):
    stores("hstar.db")
    replace("pipeline.datasets.producer._FIRST_CHUNK", 4)
    replace("pipeline.jobs.queueing._FEWEST_JOBS", 2)
    replace("db.shards._ROUNDS_TO_DOUBLE", 2)
    bench = Bench(site, PANCAKES)
    boards = [*SIX.sample(1, 0, 250), "2 1 3 4 5 0"]
    bench.write("boards.csv", "id,board,cost\n" + "".join(f"b{b[0]},{b},9\n" for b in boards))
    piped = "\n".join(boards[:30]).encode()
    stdin = type(
        "Pipe", (), {"buffer": property(lambda _: io.BytesIO(piped)), "isatty": lambda _: False}
    )
    monkeypatch.setattr("sys.stdin", stdin())
    bench.write("roads.csv", "from,to,cost\na,b,1.5\nb,c,2\na,c,4\nd,e,1\n")
    return bench


@pytest.mark.parametrize("kind", SOURCES)
def test_shards_that_were_killed_and_rerun_merge_into_the_unsharded_dataset(
    bench, stores, replace, kind
):
    label, chance = f"label d {SOURCES[kind]}", random.Random(kind)
    shards = ["1.db", "2.db"]
    stores("merged.db")
    if "other" in label:
        bench.run(f"label other {TILES} --sample 60 --seed 9")
        replace("pipeline.search.space._MOST_PARENT_BYTES", 200)  # so that the pool is needed
    for shard in shards:
        shutil.copy(bench.folder / "hstar.db", bench.folder / shard)
    bench.run(label)
    for part, shard in enumerate(shards, 1):
        with killed_at(chance.randint(1, 8)):
            bench.run(label, "--shard", f"{part}/2", db=shard)
        with beside(bench, shard) as site:
            site.change(
                "UPDATE jobs SET state = 'queued', lease_until = NULL WHERE state = 'running'"
            )
        bench.run(label, "--shard", f"{part}/2", db=shard)

    chance.shuffle(shards)
    bench.run("merge", *shards, db="merged.db")
    # One backward search serves all of a process's instances, and the first pays for it.
    effort = {"expanded", "generated"} if kind == "plug-in" else set()
    assert dataset_in(beside(bench, "merged.db"), effort) == dataset_in(bench.site, effort)
    assert "pending" not in bench.column("d", "status")


@pytest.mark.parametrize(("parts", "size"), [(1, 9), (3, 2), (100, 100), (7, 1000), (2, 530_001)])
def test_the_deal_gives_each_place_to_one_shard_and_does_not_depend_on_the_size(parts, size):
    shards = [Shard(part, parts) for part in range(1, parts + 1)]
    dealt = [list(chain(*shard.ranges(0, size))) for shard in shards]
    assert sorted(chain(*dealt)) == list(range(size))
    assert max(map(len, dealt)) - min(map(len, dealt)) <= max(1, size / parts / 100)
    cut = size * 2 // 3
    assert list(chain(*shards[-1].ranges(0, cut), *shards[-1].ranges(cut, size))) == dealt[-1]


def test_the_deal_never_changes():
    assert [run.start + 1 for run in Shard(2, 3).ranges(0, 9)] == [2, 6, 8]
    assert next(Shard(5, 8).ranges(10**8, 10**9)) == range(100009984, 100011008)


def test_a_source_that_cycles_through_its_depths_gives_each_shard_of_all():
    depths = Counter(place % 10 for place in chain(*Shard(3, 10).ranges(0, 10_000)))
    assert len(depths) == 10
    assert max(depths.values()) < 2 * min(depths.values())


def test_a_shard_draws_only_its_own_part_of_a_huge_sample(bench, replace):
    replace("db.shards._ROUNDS_TO_DOUBLE", 256)
    drawn, sample = [], TileDomain.sample

    def counting(domain, seed, start, stop):
        drawn.append(stop - start)
        return sample(domain, seed, start, stop)

    replace("pipeline.search.domains.tiles.domain.TileDomain.sample", counting)
    bench.run("label d --puzzle 3x3 --sample 180000 --shard 7/9000")
    assert bench.site.value("SELECT count(*) FROM runs") == 20
    assert sum(drawn) < 40


def test_a_part_never_passes_for_the_whole(bench):
    assert "lacks shards 1,3-4 of 4" in bench.run(f"label d {TILES} --sample 20 --shard 2/4")
    for line in (
        *("export d d.csv", "export d d.csv --unfinished", "check d", "run d", "report d"),
        f"label e {TILES} --sample 5 --exclude d",
        f"label e {TILES} --per-depth 5 --pool d",
    ):
        result = bench.attempt(line)
        assert (result.status, "'d' is incomplete" in result.err) == (2, True), line
    assert bench.site.rows("SELECT * FROM labels") == []
    for line in ("list", "status --watch", "resume d"):
        assert "d is incomplete: it has 4 of 20 rows, and lacks shards 1,3-4 of 4" in bench.run(
            line
        )
    assert '"state": "incomplete"' in bench.run("status --json")
    bench.run("remove d --yes")
    assert bench.site.rows("SELECT * FROM shards") == []


@pytest.mark.parametrize("shard", ["0/4", "5/4", "4", "1/1000000"])
def test_what_is_no_shard_is_refused(bench, shard):
    assert "counts from 1" in bench.attempt("label d --puzzle 2x2 --all --shard", shard).err


def test_shards_may_share_a_store_and_the_plain_command_fills_the_gaps(
    either_bench, stores, replace
):
    replace("pipeline.jobs.queueing._FEWEST_JOBS", 2)
    label = "label d --puzzle 3x3 --sample 60"
    either_bench.run(label, db=stores("whole.db")[0])
    either_bench.run(label, "--shard", "1/3", "--max-cost", 20)
    either_bench.interrupt(label, "--shard", "2/3", "--max-cost", 22, after_jobs=1)
    either_bench.run(label, "--shard", "1/2", "--max-cost", 22)
    either_bench.run(label)
    assert dataset_in(either_bench.site)[1:] == dataset_in(beside(either_bench, "whole.db"))[1:]


@pytest.mark.parametrize("more", ["--sample 30", "--within 6"])
def test_extended_shards_extend_the_merged_dataset(bench, stores, more):
    label, shards = f"label d {TILES}", stores("1.db", "2.db", "whole.db")[:2]
    bench.run(f"{label} {more}", db="whole.db")
    for part, shard in enumerate(shards, 1):
        bench.run(f"{label} {more.split()[0]} 4 --shard {part}/2", db=shard)
    bench.run("merge", *shards)
    before = bench.column("d")
    for part, shard in enumerate(shards, 1):
        bench.run(f"{label} {more} --extend --shard {part}/2", db=shard)
    assert "add --extend" in bench.attempt("merge", *shards).err
    bench.run("merge --extend 2.db", status=3)
    assert bench.column("d") == before
    bench.run("merge 1.db")
    assert dataset_in(bench.site) == dataset_in(beside(bench, "whole.db"))


@pytest.mark.parametrize(
    ("kind", "shard"),
    [("walks", "2/3"), ("quota", "1/1"), ("excluding", "1/1"), ("files", "1/1"), ("piped", "2/3")],
)
def test_resume_completes_a_dataset_that_was_cut_off_while_being_stored(bench, kind, shard):
    label = f"label d {SOURCES[kind]} --shard {shard}"
    if "other" in label:
        bench.run(f"label other {TILES} --sample 30")
    shutil.copy(bench.folder / "hstar.db", bench.folder / "calm.db")
    bench.run(label, db="calm.db")
    with killed_at(3):
        bench.run(label)
    assert bench.site.value("SELECT stored FROM datasets WHERE name = 'd'") == 4
    (bench.folder / "boards.csv").unlink()
    sys.stdin = None
    bench.run("resume d")
    calm = beside(bench, "calm.db")
    assert dataset_in(bench.site) == dataset_in(calm)
    assert bench.site.value("SELECT count(*) FROM runs") == calm.value("SELECT count(*) FROM runs")
    assert bench.site.rows("SELECT * FROM spooled_blocks") == []
