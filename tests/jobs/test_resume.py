from tests.bench import PANCAKES


def test_resume_does_what_it_can_and_names_what_it_cannot(site):
    (site.folder / "boards.txt").write_text("1203\n")
    site.run("label file --puzzle 2x2 --goal blank-last --from boards.txt")
    site.run("label stacks --sample 2 --domain", f"{PANCAKES}:Pancakes")
    site.run("label plain --puzzle 2x2 --all")
    site.change("DELETE FROM runs")
    site.change("UPDATE jobs SET state = 'queued'")
    site.change("UPDATE datasets SET size = 2 WHERE name = 'file'")

    assert "--plugin FILE" in site.run("resume", status=3).err
    assert (
        site.value("SELECT count(*) FROM labels WHERE dataset = 'plain' AND status = 'optimal'")
        == 12
    )
    assert "'file' was interrupted" in site.run("resume --plugin", PANCAKES, status=3).err
    assert site.value("SELECT count(*) FROM jobs WHERE state <> 'done'") == 0


def test_extending_a_dataset_leaves_its_experiments_finished(site):
    site.run("label d --puzzle 2x3 --sample 5")
    site.run("run d --algorithm bfs")
    site.run("label d --puzzle 2x3 --sample 9 --extend")
    site.run("resume")
    assert " done " in site.run("status --watch").out
    assert site.value("SELECT count(*) FROM results") == 5


def test_dropping_a_limit_on_memory_continues_its_rows(site):
    site.run("label d --puzzle 3x3 --sample 3")
    for options, status in [("--max-memory 0.01MB", "limit"), ("", "optimal")]:
        site.run(f"run d --algorithm bfs {options}")
        assert site.rows("SELECT DISTINCT status FROM results") == [(status,)]
