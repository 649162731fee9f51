import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline import host
from pipeline.errors import StoppedError, UnfitHostError
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.tables import construction, folder
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import Published, TableFolder

TINY = Pattern(2, 3, 0, (1, 2, 3))
MEDIUM = Pattern(4, 4, 0, (1, 2, 3, 5, 6, 7))


def obtain(where, pattern, published=None):
    """The table, and the shares of the work that were reported: none unless it was built."""
    shares = []
    return where.obtain(pattern, StopFlag(), shares.append, published), shares


def test_every_flipped_bit_and_every_truncation_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "free_memory", lambda: 10**9)  # asking takes longer than a load
    where = TableFolder(tmp_path)
    obtain(where, TINY)
    sound = where.file_of(TINY).read_bytes()
    flips = (
        sound[:n] + bytes([sound[n] ^ 1 << bit]) + sound[n + 1 :]
        for n, bit in itertools.product(range(len(sound)), range(8))
    )
    for damaged in itertools.chain(flips, (sound[:n] for n in range(len(sound))), [sound + b"\0"]):
        where.file_of(TINY).write_bytes(damaged)
        with pytest.raises(DamagedFileError):
            where.load(TINY)
    assert obtain(where, TINY)[1]
    assert where.file_of(TINY).read_bytes() == sound


def test_a_table_under_another_name_is_not_used(tmp_path):
    where, other = TableFolder(tmp_path), Pattern(2, 3, 0, (1, 2, 4))
    obtain(where, TINY)
    where.file_of(TINY).rename(where.file_of(other))
    with pytest.raises(DamagedFileError, match="another table"):
        where.load(other)


def test_a_published_table_is_fetched_and_a_bad_download_is_built_instead(tmp_path):
    origin = TableFolder(tmp_path / "origin")
    table, _ = obtain(origin, TINY)
    content = origin.file_of(TINY).read_bytes()
    for name, download, is_built in [("good", content, False), ("bad", content[:-1], True)]:
        where = TableFolder(tmp_path / name)
        _, shares = obtain(where, TINY, Published(table.sha256, lambda d=download: [d]))
        assert bool(shares) == is_built
        assert where.file_of(TINY).read_bytes() == content


def test_a_table_that_many_want_is_built_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: obtain(TableFolder(tmp_path), MEDIUM), range(4)))
    assert sum(bool(shares) for _, shares in results) == 1
    assert len({table.sha256 for table, _ in results}) == 1


@pytest.mark.parametrize("damage", [False, True])
def test_a_stopped_build_resumes_to_the_same_bytes_on_other_threads(tmp_path, monkeypatch, damage):
    whole, _ = obtain(TableFolder(tmp_path / "whole"), MEDIUM)
    monkeypatch.setattr(construction, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(construction, "_WORK_PER_CHECKPOINT", 0)
    stop = StopFlag()
    with pytest.raises(StoppedError):
        TableFolder(tmp_path).obtain(MEDIUM, stop, lambda share: share > 0.3 and stop.set())
    [checkpoint] = tmp_path.glob("*.checkpoint")
    if damage:
        checkpoint.write_bytes(checkpoint.read_bytes()[:-40] + bytes(40))
    resumed, shares = obtain(TableFolder(tmp_path, threads=3), MEDIUM)
    assert resumed.sha256 == whole.sha256
    assert (shares[0] > 0.3) == (not damage)
    assert [path.name for path in tmp_path.glob("4x4*")] == [f"{MEDIUM.name}.pdb"]


def test_large_builds_take_turns_even_in_separate_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_LARGE_BUILD_ENTRIES", 0)
    order = []

    def build(name):
        TableFolder(tmp_path / name).obtain(MEDIUM, StopFlag(), lambda _: order.append(name))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(build, "abc"))
    assert len(list(itertools.groupby(order))) == 3


def test_a_build_does_not_start_without_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "free_memory", lambda: 5_000_000)
    with pytest.raises(UnfitHostError, match=r"building table .* needs .* MB of memory"):
        obtain(TableFolder(tmp_path), MEDIUM)
