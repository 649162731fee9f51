# Sourced by the other scripts: makes .venv hold this checkout and what it depends on.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

find_python() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "error: hstar needs Python 3.11 or newer; install it, or name it in PYTHON" >&2
    exit 2
}

# Usage: set_up STAMP EXTRAS. Does nothing while the stamp matches the dependency lists.
set_up() {
    stamp=$venv/.installed-$1
    wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    find_python
    "$python" "$root/scripts/install.py" "$venv" "$root$2" "$stamp" "$wanted" >&2
}
