"""The collector counts objects and not bytes, so arrays in reference cycles pile up unseen."""

import gc

import numpy as np
import pytest

LABEL = "label {name} --puzzle 2x3 --sample 20"


def holders_of_stranded_arrays(work):
    gc.collect()
    gc.disable()
    try:
        work()
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect()
        holders = [each for each in gc.garbage if any(map(is_array, gc.get_referents(each)))]
        return sorted({repr(each)[:100] for each in holders})
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()


def is_array(thing):
    return isinstance(thing, np.ndarray)


@pytest.mark.parametrize(
    "lines",
    [
        ["check --puzzle 2x3 --all --heuristic manhattan --fresh"],
        [LABEL, "check {name} --heuristic manhattan"],
        [LABEL, "run {name} --algorithm astar --algorithm idastar --heuristic manhattan"],
        [f"{LABEL} --tiles 1-3 --tiles 4-5 --optimal-moves", "export {name} d.npz --paths"],
    ],
)
def test_jobs_leave_no_arrays_in_reference_cycles(bench, lines):
    def work(name):
        for line in lines:
            bench.run(line.format(name=name))

    work("compiles")
    assert holders_of_stranded_arrays(lambda: work("d")) == []
