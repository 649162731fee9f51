import subprocess

import pytest

from scripts.lab.site import HSTAR


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", ["plain,remove", "plain,report", "plain,resume", "plain,retry"]),
        ("pdb h", ["plain,histogram"]),
        ("label d --max-s", ["plain,--max-seconds"]),
        ("label d --sample none --broker :secret --ex", ["plain,--exclude", "plain,--extend"]),
        ("export d d.csv --split t", ["plain,train", "plain,test"]),
        ("label d --from b", ["file,b"]),
        ("list --db t", ["file,t"]),
        ("merge a.db b", ["file,b"]),
        ("solve --tables t", ["dir,t"]),
    ],
)
def test_a_shell_is_told_what_may_come_next(site, monkeypatch, typed, offered):
    monkeypatch.setenv("_HSTAR_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"hstar {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert site.run("").out.split() == offered
    assert not list(site.folder.iterdir())


def test_bash_completes_a_command_with_the_script_that_it_is_given():
    script = """
        eval "$(_HSTAR_COMPLETE=bash_source "$1")"
        COMP_WORDS=(hstar la) COMP_CWORD=1
        _hstar_completion "$1"
        echo "${COMPREPLY[@]}"
    """
    assert subprocess.check_output(["bash", "-c", script, "-", HSTAR], text=True) == "label\n"


def test_an_unknown_shell_is_an_input_error(bench, monkeypatch):
    monkeypatch.setenv("_HSTAR_COMPLETE", "cmd_source")
    result = bench.attempt("")
    assert (result.status, "bash_source" in result.err) == (2, True)
