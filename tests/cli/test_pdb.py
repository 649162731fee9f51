import hashlib
import json
from unittest import mock

from pipeline.tables.construction import saved_share
from scripts.lab import forking
from scripts.lab.servers import wait_until
from tests.jobs.saboteurs import SavingOnceSite

TABLES = "--puzzle 3x3 --tiles 1,2,3,4 --tiles 5-8"


def test_plan_build_list_verify_repair_and_remove(either_bench):
    bench, site = either_bench, either_bench.site
    plans = json.loads(bench.run(f"pdb plan --json {TABLES}"))
    assert not site.tables.exists()
    site.run(f"pdb build {TABLES}")
    files = {path.stem: path.read_bytes() for path in site.tables.glob("*.pdb")}
    listed = json.loads(bench.run("pdb list --json"))
    assert {t["table"]: t["sha256"] for t in listed} == {
        name: hashlib.sha256(content).hexdigest() for name, content in files.items()
    }
    assert all(0 < len(files[plan["table"]]) - plan["disk"] < 200 for plan in plans)

    name, sound = next(iter(files.items()))
    (site.tables / f"{name}.pdb").write_bytes(sound[:300] + bytes([sound[300] ^ 4]) + sound[301:])
    assert f"{name}: DAMAGED" in bench.run("pdb verify", status=1)
    site.run(f"pdb build {TABLES}")
    assert bench.run("pdb verify").count(": ok") == 2

    bench.run("pdb remove", name)
    assert name not in bench.run("pdb list")


def test_a_killed_build_resumes_and_gives_the_same_bytes(site, shared_tables):
    line = "pdb build --puzzle 4x4 --tiles 9-15"
    with mock.patch.dict(forking.REPLACED, {"pipeline.tables.folder.Site": SavingOnceSite}):
        killed = site.start(f"{line} --workers 1")
    wait_until(lambda: list(site.tables.glob("*.checkpoint")) or not killed.is_alive)
    killed.signal_group(9)
    killed.wait()
    [saved] = map(saved_share, site.tables.glob("*.checkpoint"))
    assert f"continues from its checkpoint, at {saved:.0%}" in site.run(line).err
    site.run(f"{line} --db other.db", tables=shared_tables)
    [resumed] = site.tables.glob("4x4*")
    assert resumed.read_bytes() == (shared_tables / resumed.name).read_bytes()


def test_compact_patterns_score_better_than_scattered_ones(bench):
    candidates = "1,3,6,8,9/2,4,5,7,10,11 1,2,5,6,9/3,4,7,8,10,11"
    best, worst = json.loads(bench.run(f"pdb score --puzzle 3x4 --json {candidates}"))
    assert (best["tables"], worst["nodes"]) == ("1,2,5,6,9 3,4,7,8,10,11", 1)
    assert best["nodes"] < 0.8
    assert best["wins"] > worst["wins"]
