"""docker-compose.yml, as Compose itself reads it. No container is started."""

import pytest

from followlens.settings import load_settings


def test_ports_are_on_loopback_and_every_service_is_checked(compose):
    services = compose()["services"]
    assert set(services) == {"postgres", "airflow", "spark-master", "spark-worker"}
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 2
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert not {"ports", "container_name", "hostname"} & set(services["spark-worker"])  # to scale


def test_the_driver_and_the_workers_share_the_storage_root(compose, monkeypatch):
    services = compose()["services"]
    for name, value in services["airflow"]["environment"].items():
        monkeypatch.setenv(name, value)
    root = load_settings().storage_root
    for name in "airflow", "spark-worker":
        assert ("storage", root) in [(v["source"], v["target"]) for v in services[name]["volumes"]]


@pytest.mark.parametrize("secret", ["POSTGRES_PASSWORD", "SPARK_SECRET"])
def test_no_secret_has_a_default(compose, secret):
    with pytest.raises(ValueError, match=f"Put a random {secret} in .env"):
        compose(without=secret)
