"""The native stack follows the Compose file, and refuses what would fail in containers."""

import socket
from urllib.parse import urlsplit

import pytest

from deploy.native import ComposeMistake, Stack, compose
from deploy.native.network import PortInUse


@pytest.fixture
def edited(native, tmp_path):
    """Reads the Compose file with one piece of its text replaced."""

    def read(old, new):
        text = (compose.REPOSITORY / "deploy/docker-compose.yml").read_text()
        assert old in text
        file = tmp_path / "compose.yaml"
        file.write_text(text.replace(old, new))
        return compose.read(file)

    return read


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("@postgres:5432", "@database:5432", "nothing listens on database:5432"),
        ("@postgres:5432", "@localhost:5432", "nothing listens on localhost:5432"),
        ("@postgres:5432", "@postgres:5433", "nothing listens on postgres:5433"),
        ("@postgres:5432", "@database", "expected HOST:PORT"),
        ("DESKHAND_DATABASE_URL", "DESKHAND_DB_URL", "needs DESKHAND_DATABASE_URL"),
        ("KAFKA__BOOTSTRAP", "KAFKA_BOOTSTRAP", "needs DESKHAND_KAFKA__BOOTSTRAP_SERVERS"),
        ("PLAINTEXT://kafka:9092", "PLAINTEXT://localhost:9092", "localhost:9092"),
        ("PLAINTEXT://:9092", "PLAINTEXT://127.0.0.1:9092", "127.0.0.1:9092"),
        ("http://jaeger:4318", "http://jaeger:16686", "Jaeger takes OTLP at"),
        ("--host 0.0.0.0", "--host 127.0.0.1", "without --host 0.0.0.0"),
        ("127.0.0.1:8001:8000", "127.0.0.1:8001:8001", "review publishes 8001"),
        ("127.0.0.1:8000/readyz", "127.0.0.1:8080/readyz", "nothing listens on .*:8080"),
        ("data:/data", "data:/srv", "/data, which is on no volume"),
        ("postgres:/var/lib/postgresql", "postgres:/var/lib/postgresql/data", "on no volume"),
        ("kafka: {condition", "broker: {condition", "undefined service"),
    ],
)
def test_a_mistake_in_the_compose_file_is_refused(edited, right, wrong, complaint):
    with pytest.raises(ComposeMistake, match=complaint):
        Stack(services=edited(right, wrong))


def test_a_password_that_looks_like_a_port_is_left_alone(edited):
    with Stack(services=edited("${POSTGRES_PASSWORD:-deskhand}", "12345x")) as stack:
        url = urlsplit(stack.database_url)

    assert (url.password, url.hostname) == ("12345x", "127.0.0.1")


def test_a_published_port_that_is_taken_is_reported(edited):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        gateway = edited("127.0.0.1:8000:8000", f"127.0.0.1:{port}:8000")["gateway"]

        with pytest.raises(PortInUse, match=f"gateway needs port {port}"):
            Stack(services={"gateway": gateway}, publish=True)


def test_extra_variables_reach_only_the_application(native):
    with Stack(environment={"DESKHAND_DEMO": "true"}) as stack:
        assert stack.environment("reply")["DESKHAND_DEMO"] == "true"
        assert "DESKHAND_DEMO" not in stack.environment("kafka")
