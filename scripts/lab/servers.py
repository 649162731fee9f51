"""Private Redis, PostgreSQL and PgBouncer servers, each with a password of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil
import psycopg
import redis

T = TypeVar("T")

# PostgreSQL refuses to run as root.
_POSTGRES_USER = "nobody" if os.geteuid() == 0 else None


def wait_until(condition: Callable[[], T | None], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting at {condition.__code__}")
        time.sleep(0.05)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def postgres_program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else name


class Server:
    """Listens on loopback, or on every address of the private network `namespace`."""

    stop_signal = signal.SIGKILL

    def __init__(self, parent: Path | None = None, namespace: str | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="hstar-", dir=parent))
        self.password, self.port = secrets.token_hex(8), free_port()
        self.namespace = namespace
        self.listen = "0.0.0.0" if namespace else "127.0.0.1"
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        prefix = ["ip", "netns", "exec", self.namespace] if self.namespace else []
        self.process = subprocess.Popen(
            [*prefix, *self.command()],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_until(self.answers, 60)

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def restart(self, down_seconds: float = 0) -> None:
        """As after a crash: nothing is shut down in good order."""
        self.stop()
        time.sleep(down_seconds)
        self.start()

    def command(self) -> Sequence[str]:
        raise NotImplementedError

    def answers(self) -> bool:
        raise NotImplementedError


class Redis(Server):
    def url(self, host: str = "127.0.0.1") -> str:
        return f"redis://:{self.password}@{host}:{self.port}/0"

    def client(self) -> Any:
        return redis.Redis(unix_socket_path=str(self.folder / "socket"), password=self.password)

    def command(self) -> Sequence[str]:
        return ["redis-server", "--requirepass", self.password, *self.private_options()]

    def private_options(self) -> list[str]:
        where = ["--bind", self.listen, "--port", str(self.port)]
        return [*where, "--unixsocket", str(self.folder / "socket"), "--save", ""]

    def answers(self) -> bool:
        try:
            return (self.folder / "socket").exists() and bool(self.client().ping())
        except redis.ConnectionError:
            return False


class TlsRedis(Redis):
    """Its port speaks only TLS, with a certificate for 127.0.0.1 that is its own authority."""

    @property
    def certificate(self) -> Path:
        return self.folder / "certificate.pem"

    def __enter__(self) -> Self:
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
            "-subj /CN=hstar -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out"
        )
        command = [*request.split(), str(self.certificate)]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        return super().__enter__()

    def url(self, host: str = "127.0.0.1") -> str:
        return super().url(host).replace("redis", "rediss", 1)

    def command(self) -> Sequence[str]:
        files = ["--tls-cert-file", str(self.certificate), "--tls-key-file", "key.pem"]
        ports = ["--port", "0", "--tls-port", str(self.port)]
        return [*super().command(), *ports, *files, "--tls-auth-clients", "no"]


class Postgres(Server):
    stop_signal = signal.SIGQUIT

    def __enter__(self) -> Self:
        (secret := self.folder / "password").write_text(self.password)
        if _POSTGRES_USER:
            shutil.chown(self.folder, _POSTGRES_USER)
            shutil.chown(secret, _POSTGRES_USER)
        options = ["--username=hstar", f"--pwfile={secret}", "--auth=scram-sha-256", "--no-sync"]
        initdb = [postgres_program("initdb"), *options, "--encoding=UTF8", "--no-locale", "data"]
        subprocess.run(self.as_owner(initdb), cwd=self.folder, check=True, capture_output=True)
        with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet scram-sha-256\n")
        return super().__enter__()

    def url(self, database: str, host: str = "127.0.0.1") -> str:
        return f"postgresql://hstar:{self.password}@{host}:{self.port}/{database}"

    def socket_url(self, database: str) -> str:
        return f"postgresql://hstar:{self.password}@/{database}?host={self.folder}&port={self.port}"

    def new_database(self, name: str | None = None, options: str = "") -> str:
        name = name or f"d{secrets.token_hex(6)}"
        with psycopg.connect(self.socket_url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return name

    def cpu_seconds(self) -> float:
        assert self.process
        server = psutil.Process(self.process.pid)
        return sum(sum(each.cpu_times()[:4]) for each in (server, *server.children()))

    def command(self) -> Sequence[str]:
        return self.as_owner([postgres_program("postgres"), *self.private_options()])

    def private_options(self) -> list[str]:
        return ["-D", "data", "-k", str(self.folder), "-h", self.listen, "-p", str(self.port)]

    def as_owner(self, command: list[str]) -> list[str]:
        return ["setpriv", f"--reuid={_POSTGRES_USER}", *command] if _POSTGRES_USER else command

    def answers(self) -> bool:
        return _accepts(self.socket_url("postgres"))


class PgBouncer(Server):
    """In transaction mode, with so few connections to `postgres` that clients must share them."""

    def __init__(self, postgres: Postgres) -> None:
        super().__init__()
        self._postgres, self.password = postgres, postgres.password
        (self.folder / "users").write_text(f'"hstar" "{self.password}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = {self.listen}\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\n"
        )
        if _POSTGRES_USER:
            shutil.chown(self.folder, _POSTGRES_USER)

    def url(self, database: str) -> str:
        return f"postgresql://hstar:{self.password}@127.0.0.1:{self.port}/{database}"

    def command(self) -> Sequence[str]:
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        return self._postgres.as_owner([program, "pgbouncer.ini"])

    def answers(self) -> bool:
        return _accepts(self.url("postgres"))


def _accepts(url: str) -> bool:
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True
