"""No password is printed, however it was mistyped. Every address is a private port on loopback."""

from urllib.parse import quote

import pytest

from db.address import parse_address
from db.errors import AddressError, redact
from pipeline.errors import HstarError
from pipeline.jobs.broker import Publisher, celery_app
from pipeline.jobs.broker_address import BrokerAddress
from scripts.lab.servers import TlsRedis, free_port
from tests.bench import Bench

LABEL = "label d --puzzle 2x2 --all"
FAILS_IN_JOBS = r"""
import threading
def h(boards):
    if threading.current_thread() is not threading.main_thread():
        raise OSError("nul \0 byte \udcff in redis://:s3cret@host")
    return [0] * len(boards)
"""

MALFORMED_DATABASES = [
    "postgresql://me:a@s3cret@{place}/d",
    "postgresql://me:a@s3cret/x@{place}/d",
    "postgresql://me:1/s3cret@{place}/d",
    "postgresql://me:1?s3cret@{place}/d",
    "postgresql://me:1#s3cret@{place}/d",
    "postgresql://me:s3cret/d",
    "postgresql://me%3As3cret%40{place}/d",
    "postgresql://me:s3cret{place}/d",
    "postgresql://me:s3cret%00@{place}/d",
    "postgresql://me:s3cret%ff@{place}/d",
    "postgresql://me:s3cret\udcff@{place}/d",
    "postgresql://me:s3cret@127.0.0.1:/d",
    "postgresql://me:s3cret@127.0.0.1:0/d",
    "postgresql://me:s3cret@127.0.0.1:99999/d",
    "postgresql://me@{place}/d?pwd=s3cret",
    "postgresql://me@{place}/d?password=a&s3cret=1",
    "postgresql://me@{place}/d?password=a&s3cret",
    "postgresql://me@{place}/d?password=a@s3cret",
    "postgresql://me@{place}/d?password=%00s3cret",
    "postgresql://me@{place}/d&password=s3cret",
    "postgresql://me@{place}/d;s3cret",
    "postgresql://me@{place}/d s3cret",
    "postgresql://me@/d?host=/tmp;password=s3cret",
    "postgresql://me@/d?port=1?password=s3cret",
    "postgresql:/me:s3cret@{place}/d",
    "postgresql//me:s3cret@{place}/d",
    "jdbc:postgresql://{place}/d?password=s3cret",
    "mysql://me:s3cret@{place}/d",
    "s3cret://{place}/d",
    "sqlite://me:s3cret@{place}/d",
    "me:s3cret@{place}/hstar.db",
    "s3cret@localhost",
    "host=h password = s3cret",
    "Server=h;Pwd=s3cret;Database=hstar.db",
    "{place}:d:me:s3cret",
]
MALFORMED_BROKERS = [
    "redis://:s3cret/x@{place}/0",
    "redis://:s3cret%00@{place}/0",
    "redis://:s3cret",
    "redis://s3cret%40{place}/0",
    "redis://:s3cret@{place}/jobs",
    "redis://{place}/s3cret",
    "redis://:s3cret@{place}?db=1",
    "redis://:s3cret@{place}/0?foo=1",
    "redis://:s3cret@{place}/0?socket_timeout=9",
    "redis://{place}/0?password=s3cret",
    "redis://:s3cret@{place}/0?ssl_cert_reqs=required",
    "redis://:s3cret@{place}/0;redis://{place}/1",
    "rediss://{place}/0?ssl_cert_reqs=s3cret",
    "rediss://{place}/0?ssl_ca_certs=s3cret",
    "rediss://{place}/0?ssl_cert_reqs=required&ssl_cert_reqs=none",
    "redis+socket://:s3cret@{place}/0",
    "amqp://me:s3cret@{place}",
    ":s3cret@{place}",
]


def assert_one_line_without_secret(result, status):
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1), result
    assert "s3cret" not in result.err


@pytest.mark.parametrize(
    ("setting", "parse", "addresses"),
    [
        ("db", parse_address, MALFORMED_DATABASES),
        ("broker", BrokerAddress.parse, MALFORMED_BROKERS),
    ],
)
def test_a_malformed_address_is_refused_unrepeated(bench, tmp_path, setting, parse, addresses):
    for address in (each.format(place=f"127.0.0.1:{free_port()}") for each in addresses):
        # First by itself, so that no command gets an address that might reach a default port.
        with pytest.raises(AddressError):
            parse(address)
        for result in (
            bench.attempt(LABEL, **{setting: address}),
            bench.attempt(LABEL, f"--{setting}", address),
        ):
            assert_one_line_without_secret(result, 2)
            assert setting.replace("db", "database") in result.err
            assert "***" not in result.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("file", ["a b.db", "lr=0.1.db", "me@corp/d.db", "sqlite:///a@b", "old=1"])
def test_a_file_may_still_have_punctuation_in_its_name(bench, tmp_path, file):
    (tmp_path / "me@corp").mkdir()
    (tmp_path / "old=1").touch()
    assert (
        f"{tmp_path / file.removeprefix('sqlite:///')} holds no"
        in bench.attempt("list", db=file).err
    )


@pytest.mark.parametrize(
    "credentials",
    ["s3cret", "me:s3cret", "s3cret:me", "me@corp:s3cret", ":my s3cret", 'a"s3cret:b'],
)
@pytest.mark.parametrize("is_listening", [True, False])
def test_a_server_is_named_by_its_place_alone(bench, postgres, redis, credentials, is_listening):
    for setting, scheme, server in (("db", "postgresql", postgres), ("broker", "redis", redis)):
        place = f"127.0.0.1:{server.port if is_listening else free_port()}/0"
        result = bench.attempt(LABEL, **{setting: f"{scheme}://{credentials}@{place}"})
        assert_one_line_without_secret(result, 3)
        assert f" {place}: " in result.err
        assert "://" not in result.err


def test_an_options_value_is_not_repeated_from_the_driver(bench):
    for option in ("sslmode=require?s3cret", "connect_timeout=5;s3cret", "password=s3cret"):
        result = bench.attempt(LABEL, db=f"postgresql://me@127.0.0.1:{free_port()}/d?{option}")
        assert result.status in (2, 3)
        assert_one_line_without_secret(result, result.status)


@pytest.mark.parametrize(
    "line",
    [
        "{url}",
        "list {url}",
        "status {url}",
        "label {url} --puzzle 2x2 --all",
        "label d --from {url}",
        "list --db={url} --db={url}",
        "list '--db {url}'",
        "list --db{url}",
        "list --db host=h pass=s3cret",
        "list --db postgresql://me:my s3cret@{place}/d",
        "label d --db postgresql://me:my s3cret@{place}/d",
        "label d --db postgresql://me@{place}/d password=s3cret",
        "resume --lease s3cret",
        "resume --tables {url}",
        "resume --workers amqp://me:s3cret@{place}",
        "resume --plugin {url}",
    ],
)
def test_a_misplaced_address_is_not_repeated(bench, line):
    place = f"127.0.0.1:{free_port()}"
    url = f"postgresql://me:s3cret@{place}/d"
    assert_one_line_without_secret(bench.attempt(line.format(url=url, place=place)), 2)


@pytest.mark.parametrize("setting", ["tables", "lease", "plugins"])
def test_an_address_in_the_wrong_variable_is_not_repeated(bench, setting):
    url = f"redis://:s3cret@127.0.0.1:{free_port()}/0"
    assert_one_line_without_secret(bench.attempt(LABEL, **{setting: url}), 2)


def test_suggested_commands_hold_no_url(bench, postgres, redis):
    name = postgres.new_database()
    results = [
        bench.attempt(f"{LABEL} --detach --db {postgres.url(name)} --broker {redis.url()}"),
        bench.attempt(f"cancel d --db {postgres.socket_url(name)}"),
    ]
    assert f"--db '<the URL of 127.0.0.1:{postgres.port}/{name}>'" in results[0].err
    assert f"--db '<the URL of {postgres.folder}:{postgres.port}/{name}>'" in results[1].out
    assert not any(text in str(results) for text in (postgres.password, redis.password, "://"))


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:my s3cret@host/d",
        "redis://s3cret@host",
        "postgresql://host/d?pwd=s3cret",
        "host=h password = 'my s3cret'",
        "PGPASSWORD=s3cret",
    ],
)
def test_an_address_in_a_plug_ins_error_is_hidden(address):
    hidden = redact(f"ValueError: cannot open {address}\nnet.py:h@0123")
    assert "s3cret" not in hidden
    assert hidden.startswith("ValueError: cannot open ")
    assert hidden.endswith("\nnet.py:h@0123")


def test_a_plug_ins_error_is_stored_without_its_address(either_site, monkeypatch):
    bench = Bench(either_site)
    bench.write("net.py", FAILS_IN_JOBS)
    monkeypatch.setattr("db.ledger._RETRY_SECONDS", 0)
    bench.run("label d --puzzle 2x2 --sample 1")
    for line in ("check d --heuristic net.py:h", "run d --heuristic net.py:h"):
        with pytest.raises(HstarError):
            bench.run(line)
    stored = either_site.rows(
        "SELECT error FROM jobs WHERE state = 'failed' UNION ALL SELECT error FROM checks"
    )
    assert [r"nul \x00 byte \udcff in ***" in error for (error,) in stored] == [True, True]
    assert "s3cret" not in str(stored) + bench.run("status") + bench.run("status --json")


def reach(url):
    publisher = Publisher(celery_app(url))
    publisher.require_reachable()
    publisher.close()


def test_punctuation_in_a_password_reaches_redis_by_port_and_by_socket(redis):
    password = "a@b:c/d?e#f;g%41 h+é"
    client = redis.client()
    client.config_set("requirepass", password)
    encoded = quote(password, safe="")
    reach(f"redis://default:{encoded}@127.0.0.1:{redis.port}/3")
    reach(f"redis+socket://:{encoded}@{redis.folder}/socket?virtual_host=4")
    assert client.info("commandstats")["cmdstat_select"]["calls"] >= 2


def test_tls_sends_the_password_only_to_a_server_that_proves_its_name(bench):
    with TlsRedis() as server:
        client, trust = server.client(), f"?ssl_ca_certs={server.certificate}"
        client.config_resetstat()
        untrusted = bench.attempt(LABEL, broker=server.url())
        misnamed = bench.attempt(LABEL, broker=server.url("localhost") + trust)
        assert (untrusted.status, misnamed.status) == (3, 3)
        assert "ssl_ca_certs=FILE" in untrusted.err
        assert "mismatch" in misnamed.err
        assert server.password not in untrusted.err + misnamed.err
        assert not {"cmdstat_auth", "cmdstat_hello"} & client.info("commandstats").keys()

        reach(server.url() + trust)
        assert {"cmdstat_auth", "cmdstat_hello"} & client.info("commandstats").keys()
        reach(f"{server.url('localhost')}{trust}&ssl_check_hostname=false")
        reach(f"{server.url()}?ssl_cert_reqs=CERT_NONE")
