import json
import pickle
import signal
import threading

import numpy as np
import psutil
import pyarrow as pa
import pytest
from pyarrow.parquet import read_table

import hstar
from scripts.lab.servers import wait_until


def test_a_store_gives_what_the_commands_give(either_bench, in_this_process, eight, truth):
    store = hstar.open(either_bench.site.settings["db"])
    assert store.label("d", eight, sample=60, seed=4).statuses == {"optimal": 60}
    rows = store.load("d")
    assert np.array_equal(eight.states(rows), eight.sample(60, seed=4))
    assert rows["optimal_cost"].to_pylist() == truth(eight.states(rows))

    either_bench.run("export d train.parquet --split train --depth 15-22")
    train = store.load("d", split="train", depth=range(15, 23))
    assert 0 < len(train) < 60
    assert train.equals(read_table("train.parquet"), check_metadata=True)

    found = store.check("d", ["manhattan", "2*misplaced"], paths=0)
    line = "check d --heuristic manhattan --heuristic 2*misplaced --paths 0 --json"
    assert found == json.loads(either_bench.run(line, status=1))
    assert found.has_violations

    totals = store.run("d", algorithm=["astar", "greedy"], heuristic={"md": "manhattan"})
    assert [(row["optimal"], row["solved"]) for row in totals] == [(60, 0), (0, 60)]
    assert not store.report("d").has_contradictions
    answer = store.sql(
        "SELECT heuristic, max(cost) AS most, avg(cost) AS mean, NULL AS nothing_here "
        "FROM results WHERE algorithm = 'astar' GROUP BY 1"
    )
    costs = rows["optimal_cost"].to_numpy()
    assert answer.schema.field("mean").type == pa.float64()
    assert [*answer.to_pylist()[0].values()] == [
        "md",
        costs.max(),
        pytest.approx(costs.mean()),
        None,
    ]

    for call, message in [
        (lambda: store.sql("DELETE FROM runs"), "read-only"),
        (lambda: store.load("e"), "there is no dataset 'e'"),
    ]:
        with pytest.raises(hstar.StoreError, match=message):
            call()
    store.remove("d")
    assert store.datasets() == []


def test_a_programs_own_states_and_walks_are_labelled(store, eight, truth):
    boards = eight.sample(30, seed=2, walk="5-9")
    store.label("walks", "3x3", sample=30, seed=2, walk=range(5, 10))
    store.label("own", eight, states=boards[:20])
    store.label("own", eight, states=boards, extend=True)
    for name in ("walks", "own"):
        assert np.array_equal(eight.states(rows := store.load(name)), boards)
        assert rows["optimal_cost"].to_pylist() == truth(boards)


def test_a_puzzle_whose_file_was_edited_labels_nothing(store, tmp_path):
    file = tmp_path / "toy.json"
    file.write_text('{"goal": [0, 1, 2], "moves": {"a": [1, 2, 0]}}')
    toy = hstar.puzzle(file)
    file.write_text('{"goal": [0, 1, 2], "moves": {"a": [2, 0, 1]}}')
    with pytest.raises(ValueError, match="no longer the file"):
        store.label("d", toy, all=True)


def test_a_query_may_mix_kinds_of_value_and_be_empty(store, monkeypatch):
    monkeypatch.setattr("pipeline.library.arrow._ROWS_AT_ONCE", 2)
    answer = store.sql("VALUES (1, 1, NULL, 1), (2, 2, NULL, 'a'), (2.5, 'b', 7, 3)")
    assert [column.to_pylist() for column in answer.columns] == [
        [1, 2, 2.5],
        ["1", "2", "b"],
        [None, None, 7],
        ["1", "a", "3"],
    ]
    assert store.sql("SELECT state, status FROM labels").shape == (0, 2)


def test_settings_come_from_the_variables_and_outlast_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HSTAR_DB", "sqlite:///a%40b.db")
    store = pickle.loads(pickle.dumps(hstar.open()))
    monkeypatch.chdir(tmp_path.parent)
    assert (store.datasets(), repr(store)) == ([], f"<Store {tmp_path / 'a@b.db'}>")
    with pytest.raises(ValueError, match="cannot be a server's URL") as refusal:
        store.label("postgresql://me:secret@host/db", "2x2", all=True)
    assert "secret" not in str(refusal.value)


def interrupt_when(condition):
    main = threading.get_ident()
    threading.Thread(
        target=lambda: (wait_until(condition), signal.pthread_kill(main, signal.SIGINT))
    ).start()


def test_ctrl_c_ends_a_query():
    store, timer = hstar.open(), threading.Timer(0.2, int)
    timer.start()
    interrupt_when(timer.finished.is_set)
    with pytest.raises(KeyboardInterrupt):
        store.sql(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
        )


def test_ctrl_c_ends_the_pool_and_leaves_its_jobs_queued(site):
    store, before = hstar.open(), psutil.Process().children()
    running = "SELECT pid FROM jobs WHERE state = 'running'"
    interrupt_when(lambda: site.value(running))
    with pytest.raises(KeyboardInterrupt):
        store.label("d", "6x6", sample=2, workers=1)
    assert set(psutil.Process().children()) <= set(before)
    assert site.value(running) is None
    assert store.status("d").datasets[0].state == "queued"
    assert store.cancel("d") == 2


def test_a_worker_does_detached_work_until_ctrl_c_and_ends_nothing_else(site, redis):
    signal.siginterrupt(signal.SIGINT, False)  # as some libraries leave it
    store = hstar.open(broker=redis.url())
    assert store.label("d", "2x2", all=True, detach=True) is None
    before = psutil.Process().children()
    interrupt_when(lambda: site.value("SELECT count(*) = 12 FROM runs"))
    with pytest.raises(KeyboardInterrupt):
        store.worker(concurrency=1)
    assert psutil.Process().children() == before
    assert store.status().workers == []
