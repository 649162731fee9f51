"""What a report reads in bulk, against the rows of the views."""

from collections import Counter

import numpy as np

from db import catalog, labels, measures

GRAPH = "a,b,0.1\nb,c,0.2\nc,d,999\nd,e,0.123456789\nz,a,3\n"
PAIRS = "start,goal\n" + "".join(f"{a},{b}\n" for a in "abdz" for b in "acez")


def test_packed_pages_and_counts_are_the_rows(either_bench):
    bench, site = either_bench, either_bench.site
    graph, pairs = bench.write("g.csv", "from,to,cost\n" + GRAPH), bench.write("p.csv", PAIRS)
    line = f"label d --domain graph --graph {graph} --directed --from {pairs} --max-cost 100"
    bench.interrupt(line, after_jobs=13)
    site.change(f"UPDATE runs SET cost = {2**0.5!r} WHERE number = 2")  # it has 17 digits
    rows = site.rows(
        "SELECT number, status, optimal_cost, generated, seconds, split FROM labels ORDER BY 1"
    )
    with site.database.read() as connection:
        counts = labels.by_status(connection, "d")
        page = measures.page(connection, catalog.labelling_of(connection, 1), range(2, 17), ("", 0))
        in_train = measures.are_in(connection, 1, "train", range(2, 17))

    assert {name: each.instances for name, each in counts.items()} == Counter(r[1] for r in rows)
    assert set(counts) == {"optimal", "unsolvable", "limit", "pending"}
    assert in_train.tolist() == [row[5] == "train" for row in rows[1:]]
    stored = [row for row in rows[1:] if row[1] != "pending"]
    found = {name: values[page["number"].argsort()] for name, values in page.items()}
    assert [measures.STATUSES[int(n)] for n in found["status"]] == [row[1] for row in stored]
    for place, name in ((0, "number"), (2, "cost"), (3, "generated")):
        np.testing.assert_array_equal(found[name], np.array([r[place] for r in stored], float))
    np.testing.assert_allclose(found["seconds"], [row[4] for row in stored], atol=1e-9)
