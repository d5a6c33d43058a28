"""What the Compose files promise, as Compose itself reads them."""

from pathlib import Path

import pytest

from deploy.native import compose
from deskhand.cli.service_loader import BUILT_IN

APPLICATION = set(BUILT_IN)


@pytest.fixture(scope="module")
def services(native):
    return compose.read()


def test_both_compose_files_describe_the_same_system(services):
    assert services.keys() == APPLICATION | {"kafka", "postgres", "jaeger"}
    assert compose.read(compose.REPOSITORY / "deploy/docker-compose.yml") == services


def test_each_service_serves_the_part_it_is_named_for(services):
    for name in APPLICATION:
        assert services[name].command[:3] == ["deskhand", "serve", name]


def test_pulled_images_are_pinned(services):
    for name in services.keys() - APPLICATION:
        assert services[name].version[:1].isdigit(), name


def test_the_application_image_is_built_once_and_never_pulled(services):
    [builder] = [service for service in services.values() if service.build]

    assert builder.build.context == compose.REPOSITORY
    assert (builder.build.context / builder.build.dockerfile).is_file()
    for name in APPLICATION:
        assert (services[name].image, services[name].pull_policy) == (builder.image, "never")


def test_only_the_api_the_console_and_traces_are_published_and_only_on_loopback(services):
    published = {
        (service.name, port.host_ip, port.published)
        for service in services.values()
        for port in service.ports
    }

    assert published == {
        ("gateway", "127.0.0.1", 8000),
        ("review", "127.0.0.1", 8001),
        ("jaeger", "127.0.0.1", 16686),
    }


def test_every_service_has_a_health_check(services):
    for service in services.values():
        assert service.healthcheck.command, service.name


def test_the_model_cache_is_on_the_data_volume(services):
    for name in APPLICATION:
        [volume] = services[name].volumes
        assert Path(services[name].environment["HF_HOME"]).is_relative_to(volume.target)


def test_there_is_no_default_api_key(services):
    for name in APPLICATION:
        assert services[name].environment["DESKHAND_API_KEY"] == ""


@pytest.mark.parametrize(
    "setting",
    [
        "DESKHAND_API_KEY",
        "DESKHAND_AUTONOMY",
        "DESKHAND_DEMO",
        "DESKHAND_EMBEDDING__MODEL",
        "DESKHAND_KAFKA__PARTITIONS",
        "DESKHAND_KAFKA__REPLICATION",
    ],
)
def test_a_users_setting_reaches_the_services_but_not_the_tests(services, monkeypatch, setting):
    monkeypatch.setenv(setting, "my$value")

    assert compose.read(user_settings=True)["intent"].environment[setting] == "my$value"
    assert compose.read() == services


def test_the_demo_is_not_loaded_unless_it_is_asked_for(services):
    assert services["gateway"].environment["DESKHAND_DEMO"] == "false"
