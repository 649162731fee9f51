"""Checks among the other jobs: steered by the same commands, and run by Celery."""

import json

from db import ledger
from scripts.lab.servers import wait_until
from tests.bench import FUNCTIONS


def test_a_check_is_cancelled_resumed_retried_and_removed_with_its_dataset(labelled):
    site = labelled.site
    labelled.interrupt("check six --heuristic manhattan --heuristic 2*manhattan", after_jobs=1)
    with site.database.write() as connection:
        job = ledger.claim(connection, labelled.pool.scope, labelled.pool.context.claimant, 60)
    labelled.run("cancel six")
    [status] = json.loads(labelled.run("status six --json"))["checks"]
    assert (status["state"], status["finished"], status["total"]) == ("cancelled", 50, 360)
    assert site.rows("SELECT * FROM verdicts") == []

    site.change(f"UPDATE jobs SET state = 'failed', error = 'a crash' WHERE id = {job.id}")
    assert "check of numbers 51 to 100" in site.run("resume six --workers 1", status=3).err
    site.run("retry --workers 1")
    assert site.rows("SELECT verdict, states FROM verdicts ORDER BY 1") == [
        ("proved", 360),
        ("refuted", 360),
    ]
    assert site.value("SELECT max(epoch) FROM jobs WHERE kind = 'check' AND first_number = 1") == 1
    labelled.run("remove six --yes")
    assert site.value("SELECT count(*) FROM check_estimates") == 0


def test_a_worker_needs_no_shared_disk_and_runs_only_the_files_it_was_given(cluster, tmp_path):
    elsewhere = tmp_path / "worker's tables"
    first = cluster.worker("--concurrency 1", tables=elsewhere)
    cluster.run("label d --puzzle 3x3 --sample 60")
    rows = cluster.rows("SELECT state, optimal_cost FROM labels")
    guesses = tmp_path / "guesses.csv"
    guesses.write_text("state,h\n" + "".join(f"{state},{cost + 1}\n" for state, cost in rows[:7]))
    mine = f"{FUNCTIONS}:manhattan"
    line = f"check d --json --heuristic pdb --heuristic guesses.csv --heuristic {mine}"
    cluster.run(f"{line} --detach")
    text = guesses.read_text()
    guesses.unlink()
    assert "was not given the plug-in" in cluster.wait_for("SELECT max(refusal) FROM jobs")
    first.process.terminate()
    wait_until(lambda: not first.is_alive)

    cluster.worker(f"--concurrency 1 --only solves --plugin {FUNCTIONS}", tables=elsewhere)
    cluster.wait_until_idle()
    guesses.write_text(text)
    found = json.loads(cluster.run(line, status=1).out)["heuristics"]
    assert [(each["overestimates"], each["missing"]) for each in found.values()] == [
        *((0, 0), (7, 53), (0, 0))
    ]
    beats = f"""
        SELECT count(*) FROM estimates a JOIN estimates b USING (dataset, number)
        WHERE a.heuristic = 'guesses.csv' AND b.heuristic = '{mine}' AND a.estimate > b.estimate
    """
    assert cluster.value(beats) == 7
    assert cluster.value("SELECT greater FROM dominance WHERE a = 'guesses.csv' AND b = 'pdb'") == 7
