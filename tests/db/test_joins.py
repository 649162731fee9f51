"""Work on a dataset that PostgreSQL's statistics do not know of reads each row a few times."""

import pytest

from db import answers, catalog, evidence, labels, measures, results
from db.ledger import Span

SIZE = 600
FETCHED = """
    SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
    WHERE relname IN ('instances', 'runs')
"""


@pytest.mark.parametrize("either_site", ["postgresql"], indirect=True)
def test_a_new_dataset_is_joined_in_linear_time(either_bench, replace):
    replace("pipeline.jobs.queueing._FEWEST_JOBS", 2)
    site = either_bench.site
    either_bench.run("label old --puzzle 2x3 --all")
    for table in ("instances", "runs"):
        site.change(f"ALTER TABLE {table} SET (autovacuum_enabled = off); ANALYZE {table}")
    either_bench.run(f"label new --puzzle 3x3 --sample {SIZE} --max-cost 22")
    with site.database.read() as connection:
        labelling = catalog.labelling_of(connection, 2)._replace(splits="train")
        for function, *arguments in [
            (results.open_instances, Span(1, SIZE, SIZE), labelling),
            (results.open_numbers, labelling, range(1, SIZE + 1)),
            (evidence.labels_between, 2, 400, SIZE),
            (evidence.runs_between, 2, 400, SIZE),
            (evidence.first_labels, 2, "limit", SIZE),
            (evidence.settlement, 2, "train"),
            (answers.between, 2, range(400, SIZE)),
            (measures.limits, labelling, "train"),
            (labels.by_status, "new"),
        ]:
            before = connection.exec_driver_sql(FETCHED).scalar_one()
            assert function(connection, *arguments)
            read = connection.exec_driver_sql(FETCHED).scalar_one() - before
            assert 0 < read < 10 * SIZE, function.__name__
