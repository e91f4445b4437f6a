"""What can be known of compose without a Docker engine."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from meshsteer.settings import Settings

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def test_the_file_follows_the_compose_schema():
    command = ["-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec", ROOT / "docker-compose.yml"]
    subprocess.run([sys.executable, *command], check=True)


@pytest.mark.parametrize("name", SERVICES)
def test_a_container_is_confined_and_pinned(name):
    service = SERVICES[name]
    assert (service["read_only"], service["cap_drop"]) == (True, ["ALL"])
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    assert not [key for key in service.get("environment", {}) if key.endswith(("PASSWORD", "TOKEN"))]
    if "image" in service:
        assert re.search(r":v?\d+\.\d+", service["image"])
        assert service["user"] not in ("root", "0")
        assert service["healthcheck"]["test"]
    else:
        assert f" AS {service['build']['target']}\n" in DOCKERFILE


@pytest.mark.parametrize("name", SERVICES)
def test_a_container_has_the_files_and_services_that_it_names(name):
    service = SERVICES[name]
    mounts = dict(volume.split(":")[:2] for volume in service["volumes"])
    assert all(source in COMPOSE["volumes"] or (ROOT / source).is_dir() for source in mounts)
    for path in (value for value in service.get("environment", {}).values() if value.startswith("/")):
        assert str(Path(path).parent) in mounts.values()
    for needed in service.get("depends_on", {}):
        assert SERVICES[needed].get("profiles") in (None, service.get("profiles"))


def test_all_profiles_fit_on_one_machine():
    ports = [port.split(":")[1] for service in SERVICES.values() for port in service.get("ports", [])]
    assert len(set(ports)) == len(ports)


def test_the_database_and_its_password_are_deleted_together():
    """`down --volumes` deletes the volumes of the profiles that it is given, and of the services that have none."""

    def profiles_that_mount(volume):
        users = [each for each in SERVICES.values() if any(mount.startswith(f"{volume}:") for mount in each["volumes"])]
        return {profile for user in users for profile in user.get("profiles", [None])}

    assert profiles_that_mount("database-password") == profiles_that_mount("postgres") == {"replicas"}
    commands = re.findall(r"docker compose [^`\n]*down --volumes", (ROOT / "docs/deployment.md").read_text())
    assert set(commands) == {"docker compose --profile '*' down --volumes"}


def test_every_variable_is_a_setting():
    names = re.findall(r"MESHSTEER_(\w+)", DOCKERFILE + (ROOT / "docker-compose.yml").read_text())
    assert {name.lower() for name in names} <= Settings.model_fields.keys()


def test_the_images_pin_every_dependency_within_its_range():
    lines = [line for line in (ROOT / "deploy/constraints.txt").read_text().splitlines() if "==" in line]
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier, needed
    assert f"onnxruntime-gpu[cuda,cudnn]=={pins['onnxruntime']}" in DOCKERFILE


def test_secrets_are_random_and_kept(tmp_path):
    def make(folder):
        folder.mkdir(exist_ok=True)
        for maker in "secrets", "database-secrets":
            subprocess.run(
                [sys.executable, ROOT / "deploy/make_secrets.py", SERVICES[maker]["command"][0], folder], check=True
            )
        return [(folder / name).read_text() for name in ("token", "password", "pgpass")]

    token, password, pgpass = first = make(tmp_path / "one")
    assert make(tmp_path / "one") == first
    assert len({token, password, *make(tmp_path / "two")[:2]}) == 4
    assert (pgpass, (tmp_path / "one/pgpass").stat().st_mode & 0o777) == (f"*:*:*:*:{password}\n", 0o600)
