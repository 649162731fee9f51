"""The manual's page on the library, run as it is printed."""

import inspect
import re
from pathlib import Path

import pytest

import hstar
from pipeline.cli.main import hstar as root
from pipeline.library.hints import HINTS

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text()


def test_from_labels_to_a_plot(in_this_process, truth):
    story, found = PAGE.partition("\n## Any callable")[0], {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", story, re.DOTALL)), found)

    boards = found["puzzle"].states(found["store"].load("small", split="test"))
    errors = found["model"](boards) - truth(boards)
    net, manhattan = found["audit"]["heuristics"].values()
    assert (net["overestimates"], manhattan["overestimates"]) == ((errors > 1e-9).sum(), 0)
    assert net["mean_error"] == pytest.approx(abs(errors).mean())
    assert net["mean_error"] < manhattan["mean_error"] / 2
    greedy, careful = found["means"].to_pylist()
    assert greedy["nodes"] < careful["nodes"]
    assert greedy["suboptimality"] > careful["suboptimality"]
    assert Path("estimates.png").read_bytes().startswith(b"\x89PNG")
    assert "net" in Path("small.html").read_text()
    assert found["report"].tables["effort"].num_rows == 2
    assert found["report"].plots["estimates"]._repr_svg_().count("<svg") == 1


def test_every_method_is_on_the_page():
    for kind in (hstar.Puzzle, hstar.Store):
        for name, _ in inspect.getmembers(kind, inspect.isfunction):
            assert name.startswith("_") or re.search(rf"[`.]{name}\b", PAGE), name


def test_every_option_of_a_command_is_a_keyword():
    store, solve, tables = hstar.Store, hstar.Problem.solve, type(hstar.puzzle("2x2").tables)
    calls = {"solve": solve, "depths": hstar.Puzzle.depths, "list": store.datasets}
    calls |= {"pdb plan": tables.plan, "pdb score": tables.score, "pdb list": store.tables}
    calls |= {"pdb histogram": tables.histograms}
    calls |= {
        f"pdb {verb}": getattr(store, f"{verb}_tables") for verb in ("build", "verify", "remove")
    }
    commands = {f"pdb {name}": each for name, each in root.commands["pdb"].commands.items()}
    commands |= {name: each for name, each in root.commands.items() if name != "pdb"}

    def keywords(*functions):
        parameters = [p for each in functions for p in inspect.signature(each).parameters.values()]
        rest = (p.annotation.__args__[0] for p in parameters if p.kind is p.VAR_KEYWORD)
        return {p.name for p in parameters}.union(*(each.__annotations__ for each in rest))

    elsewhere = keywords(hstar.open, hstar.problem, hstar.Report.save)
    elsewhere |= {name.replace("-", "_") for name in HINTS}
    of_printing, renamed = {"json", "format", "watch", "yes"}, {"from", "plugin"}
    for name, command in commands.items():
        options = {p.opts[0][2:].replace("-", "_") for p in command.params if p.opts[0][0] == "-"}
        missing = options - keywords(calls.get(name) or getattr(store, name))
        assert missing - elsewhere - of_printing - renamed == (
            {"all"} if name == "check" else set()
        )
