import re

import pytest


def test_commands_that_only_look_import_no_compiler(labelled):
    for line in ("list", "status", "sql 'SELECT 1'"):
        imports = labelled.site.run(line, prefix=["env", "PYTHONPROFILEIMPORTTIME=1"]).err
        assert ("sqlalchemy" in imports, "numpy" in imports) == (True, False), line


def test_solve_imports_no_database_and_with_its_kernels_cached_no_more_of_numba(site):
    site.run(line := "solve 867254301")
    found = site.run(line, prefix=["env", "PYTHONPROFILEIMPORTTIME=1"])
    assert "31 moves" in found.out
    assert "tiles.tuned" in found.err
    for needless in ("sqlalchemy", "domains.permutation", "numba.cpython.charseq"):
        assert needless not in found.err


@pytest.mark.parametrize(("setting", "pythons"), [("A=1", 1), ("SLURM_MEM_PER_NODE=8000", 2)])
def test_a_command_forks_its_pool_unless_slurm_counts_its_memory(site, setting, pythons):
    prefix = ["env", "PYTHONPROFILEIMPORTTIME=1", setting]
    found = site.run("label d --puzzle 2x2 --all --workers 1", prefix=prefix)
    assert "12 optimal" in found.out
    assert len(re.findall(r"\| +numba$", found.err, re.MULTILINE)) == pythons
