"""One copy of a table for the host, as the kernel reports it."""

import fcntl
import hashlib
import os
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from pipeline import host
from pipeline.errors import StoppedError, UnfitHostError
from pipeline.jobs.context import Context
from pipeline.search.control import StopFlag
from pipeline.settings import Settings
from pipeline.tables import capacity, file, shared
from pipeline.tables.choice import Room
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import TableFolder
from scripts.lab.servers import wait_until
from tests.privileges import needs_root
from tests.tables.holding import MB, Holder, Noise, mapped, obtain

TRUTH = hashlib.sha256(Noise("").build()).hexdigest()


@pytest.fixture
def spec(tmp_path):
    made = Noise(uuid.uuid4().hex)
    TableFolder(tmp_path).obtain_file(made, StopFlag(), lambda _: None)
    return made


@pytest.fixture
def hold(tmp_path, spec):
    holders = []
    yield lambda before=None: holders.append(Holder(tmp_path, spec, before)) or holders[-1]
    for holder in holders:
        holder.kill()


def copies(spec, pid="self"):
    return mapped(pid, file.identity(spec))


def is_in_memory(spec):
    return any(name.startswith(file.identity(spec)) for name in shared.sizes())


def digest(table):
    return hashlib.sha256(table.array).hexdigest()


def spoil(path):
    with path.open("r+b") as opened:
        opened.seek(MB)
        opened.write(b"damage")


def test_processes_that_start_together_have_one_copy_in_huge_pages(spec, hold):
    holders = [hold() for _ in range(4)]
    assert {holder.digest() for holder in holders} == {TRUTH}
    each = [copies(spec, holder.process.pid) for holder in holders]
    [inode] = set().union(*each)
    for found in each:
        assert found[inode]["ShmemPmdMapped"] == found[inode]["Rss"] == 22 * MB
        assert found[inode]["Pss"] == 22 * MB / 4


def test_a_copy_outlives_its_maker_and_dies_with_its_last_holder(spec, hold):
    first = hold()
    first.digest()
    made = copies(spec, first.process.pid).keys()
    for _ in range(2):
        heir = hold()
        heir.digest()
        first.kill()
        assert (heir.digest(), copies(spec, heir.process.pid).keys()) == (TRUTH, made)
        first = heir
    assert is_in_memory(spec)
    first.kill()
    assert not is_in_memory(spec)


def test_a_file_that_changes_after_its_check_reaches_no_search(tmp_path, spec, hold):
    folder, first = TableFolder(tmp_path), hold()
    first.digest()
    spoil(folder.file_of(spec))
    second = hold()
    assert first.digest() == second.digest() == TRUTH
    with pytest.raises(DamagedFileError, match="checksum"):
        folder.check(spec, None, StopFlag())
    os.truncate(folder.file_of(spec), 100)
    assert first.digest() == second.digest() == hold().digest() == TRUTH


def test_a_damaged_file_leaves_no_copy_and_is_built_again(tmp_path, spec):
    path = TableFolder(tmp_path).file_of(spec)
    sound = path.read_bytes()
    spoil(path)
    table = obtain(tmp_path, spec)
    assert (digest(table), table.sha256) == (TRUTH, hashlib.sha256(sound).hexdigest())
    assert len(copies(spec)) == 1
    del table
    assert not is_in_memory(spec)


def test_nothing_can_write_to_a_copy(tmp_path, spec):
    table = obtain(tmp_path, spec)
    assert not table.array.flags.writeable
    [path] = [p for p in Path("/proc/self/fd").iterdir() if file.identity(spec) in str(p.resolve())]
    with path.open("r+b", buffering=0) as opened:
        for change in (lambda: opened.write(b"x"), opened.truncate):
            with pytest.raises(PermissionError):
                change()


@needs_root
def test_a_copy_of_another_users_is_not_used(tmp_path, spec):
    checksum = file.stated_checksum(TableFolder(tmp_path).file_of(spec), spec)
    name = f"hstar-table:{file.identity(spec)}:{checksum.hex()}"
    with os.fdopen(os.memfd_create(name, os.MFD_ALLOW_SEALING), "r+b") as zeros:
        zeros.truncate(22 * MB)
        seals = fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK
        fcntl.fcntl(zeros, fcntl.F_ADD_SEALS, seals)
        assert not obtain(tmp_path, spec).array.any()  # so only its owner keeps it out below
        os.fchown(zeros.fileno(), 65534, 65534)
        assert digest(obtain(tmp_path, spec)) == TRUTH


def freeze_while_loading():
    shared.Copy.seal = lambda _: os.kill(os.getpid(), signal.SIGSTOP)


@pytest.mark.parametrize("fate", ["killed", "frozen", "interrupted"])
def test_a_copy_that_is_being_filled_is_waited_for_but_not_for_ever(tmp_path, spec, hold, fate):
    loader, stop = hold(freeze_while_loading), StopFlag()
    wait_until(lambda: psutil.Process(loader.process.pid).status() == psutil.STATUS_STOPPED)
    folder = TableFolder(tmp_path, patience=1 if fate == "frozen" else 600)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(folder.obtain, spec, stop, lambda _: None)
        with pytest.raises(TimeoutError):
            waiting.result(0.3)
        {"killed": loader.kill, "frozen": lambda: None, "interrupted": stop.set}[fate]()
        if fate == "interrupted":
            assert isinstance(waiting.exception(60), StoppedError)
        else:
            assert digest(waiting.result(60)) == TRUTH


def test_loading_stops_within_a_part_and_leaves_nothing(tmp_path, spec, monkeypatch):
    stop, parts = StopFlag(), []
    monkeypatch.setattr(shared.Copy, "prepare", lambda *_: parts.append(stop.set()))
    with pytest.raises(StoppedError):
        TableFolder(tmp_path).obtain(spec, stop, lambda _: None)
    assert len(parts) == 1
    assert not is_in_memory(spec)


def test_a_table_that_is_in_memory_needs_no_more(tmp_path, spec, hold, monkeypatch):
    monkeypatch.setattr(host, "free_shared_memory", lambda: MB)
    room, processes = Room(tmp_path, 64), 64 * capacity.PROCESS_BYTES
    with pytest.raises(UnfitHostError, match=r"needs 22\.0 MB of memory"):
        obtain(tmp_path, spec)
    assert TableFolder(tmp_path).obtain_file(spec, StopFlag(), lambda _: None)
    assert room.holds([spec], processes + spec.size)
    assert not room.holds([spec], processes + spec.size - 1)
    hold().digest()
    assert room.holds([spec], processes)
    assert digest(obtain(tmp_path, spec)) == TRUTH


def test_without_sharing_as_on_macos_each_process_has_and_counts_its_own(
    tmp_path, spec, monkeypatch
):
    monkeypatch.setattr(shared, "IS_AVAILABLE", False)
    table = obtain(tmp_path, spec)
    assert (digest(table), table.array.flags.writeable, copies(spec)) == (TRUTH, False, {})
    needed = 4 * (capacity.PROCESS_BYTES + spec.size)
    assert [Room(tmp_path, 4).holds([spec], needed - n) for n in (0, 1)] == [True, False]


def test_searches_divide_what_one_copy_leaves(site, spec, monkeypatch):
    monkeypatch.setattr(host, "total_memory", lambda: spec.size + 400 * MB)
    context = Context.of(Settings(db=str(site.settings["db"]), tables=site.folder), "test", 4)
    context._loaded.append(spec)
    assert context.memory_share == pytest.approx(70 * MB)
