"""No Docker engine is needed: the file is validated, and its commands run here as processes."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from scripts.lab.servers import Postgres, Redis, postgres_program
from scripts.lab.site import Site

ROOT = Path(__file__).parents[2]
COMPOSE = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]


def configure(**passwords):
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ.get("HOME", ""), **passwords}
    with tempfile.NamedTemporaryFile() as empty:  # in place of the developer's own .env
        command = [*COMPOSE, "--env-file", empty.name, "config"]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def test_no_password_is_built_in_ports_are_local_and_data_is_in_volumes():
    assert "REDIS_PASSWORD" in configure(POSTGRES_PASSWORD="a").stderr
    assert "POSTGRES_PASSWORD" in configure(REDIS_PASSWORD="a").stderr
    file = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    for service in file["services"].values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        assert service["volumes"][0].partition(":")[0] in file["volumes"]
    assert not {"ports", "container_name"} & file["services"]["worker"].keys()  # so it scales


def test_the_files_own_commands_label_a_dataset(tmp_path):
    postgres, redis = Postgres(), Redis()
    config = configure(POSTGRES_PASSWORD=postgres.password, REDIS_PASSWORD=redis.password).stdout
    config = config.replace("@postgres:5432", f"@127.0.0.1:{postgres.port}")
    config = config.replace("@redis:6379", f"@127.0.0.1:{redis.port}")
    services = yaml.safe_load(config)["services"]
    program, *options = services["postgres"]["command"]
    options += postgres.private_options()
    postgres.command = lambda: postgres.as_owner([postgres_program(program), *options])
    redis.command = lambda: services["redis"]["command"] + redis.private_options()

    with postgres, redis:
        postgres.new_database(services["postgres"]["environment"]["POSTGRES_DB"])
        for name, server, flag in [("postgres", postgres, "--port"), ("redis", redis, "-p")]:
            _, program, *options = services[name]["healthcheck"]["test"]
            program = shutil.which(program) or postgres_program(program)
            environment = os.environ | services[name]["environment"]
            answer = subprocess.check_output(
                [program, flag, str(server.port), *options], env=environment
            )
            assert b"PONG" in answer or b"accepting connections" in answer

        environment = services["worker"]["environment"]
        with Site(tmp_path, db=environment["HSTAR_DB"], broker=environment["HSTAR_BROKER"]) as site:
            assert 'ENTRYPOINT ["hstar"]' in (ROOT / "Dockerfile").read_text()
            for _ in range(2):
                site.start(shlex.join(services["worker"]["command"]))
            assert "500 optimal" in site.run("label d --puzzle 3x4 --sample 500").out
            site.wait_for("SELECT count(*) = 2 FROM workers")


def test_the_manuals_command_makes_private_passwords_only_once(tmp_path):
    blocks = (ROOT / "docs" / "cluster.md").read_text().split("```")
    [script] = [block.partition("docker compose")[0] for block in blocks if "openssl" in block]
    file, contents = tmp_path / ".env", []
    for _ in range(2):
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=True)
        contents.append(file.read_text())
    assert contents[0] == contents[1]
    assert re.fullmatch(r"POSTGRES_PASSWORD=\w{32}\nREDIS_PASSWORD=\w{32}\n", contents[0])
    assert file.stat().st_mode & 0o077 == 0
