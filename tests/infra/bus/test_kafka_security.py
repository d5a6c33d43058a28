"""TLS and SASL, against a real broker with a password listener and a certificate listener."""

import asyncio
import subprocess
import uuid

import pytest

from deploy.native import Stack, compose
from deskhand.infra.bus.kafka import KafkaTransport
from deskhand.infra.bus.transport import BusRecord, BusUnavailable
from deskhand.infra.settings import KafkaSettings
from tests.harness import PATIENCE, background

RECORD = BusRecord("intent", "ticket", b"hello", {"traceparent": "parent"})
PASSWORD_PORT, CERTIFICATE_PORT = 9094, 9095


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """A folder with a self-signed NAME.crt and its NAME.key for each party."""
    folder = tmp_path_factory.mktemp("keys")
    for name in ("broker", "client", "stranger"):
        subprocess.run(
            [
                *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1"),
                *("-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"),
                *("-keyout", f"{name}.key", "-out", f"{name}.crt"),
            ],
            cwd=folder,
            check=True,
            capture_output=True,
        )
    pair = [(folder / name).read_text() for name in ("broker.key", "broker.crt")]
    (folder / "broker.pem").write_text("".join(pair))
    return folder


@pytest.fixture(scope="module")
def stack(native, keys):
    services = compose.read()
    variables = services["kafka"].environment
    secured = f",PASSWORD://kafka:{PASSWORD_PORT},CERTIFICATE://kafka:{CERTIFICATE_PORT}"
    variables["KAFKA_LISTENERS"] += secured
    variables["KAFKA_ADVERTISED_LISTENERS"] += secured
    variables["KAFKA_LISTENER_SECURITY_PROTOCOL_MAP"] += ",PASSWORD:SASL_SSL,CERTIFICATE:SSL"
    variables |= {
        "KAFKA_SSL_KEYSTORE_TYPE": "PEM",
        "KAFKA_SSL_KEYSTORE_LOCATION": str(keys / "broker.pem"),
        "KAFKA_SSL_TRUSTSTORE_TYPE": "PEM",
        "KAFKA_SSL_TRUSTSTORE_LOCATION": str(keys / "client.crt"),
        "KAFKA_LISTENER_NAME_CERTIFICATE_SSL_CLIENT_AUTH": "required",
        "KAFKA_SASL_ENABLED_MECHANISMS": "PLAIN",
        "KAFKA_LISTENER_NAME_PASSWORD_PLAIN_SASL_JAAS_CONFIG": (
            'org.apache.kafka.common.security.plain.PlainLoginModule required user_desk="right";'
        ),
    }
    with Stack(services=services) as stack:
        stack.start("kafka")
        yield stack


@pytest.fixture
def connect(stack, keys):
    """Makes a transport that signs in with a `password`, or else with the key of `identity`."""

    def transport(*, password=None, identity=None, trusting="broker"):
        if password:
            port = PASSWORD_PORT
            proof = {"security_protocol": "SASL_SSL", "username": "desk", "password": password}
        else:
            port = CERTIFICATE_PORT
            proof = {
                "security_protocol": "SSL",
                "certificate_file": keys / f"{identity}.crt",
                "key_file": keys / f"{identity}.key",
            }
        settings = KafkaSettings(
            bootstrap_servers=stack.address("kafka", port),
            topic_prefix=uuid.uuid4().hex,
            partitions=1,
            ca_file=keys / f"{trusting}.crt",
            **proof,
        )
        return KafkaTransport(settings)

    return transport


@pytest.mark.parametrize("credentials", [{"password": "right"}, {"identity": "client"}], ids=str)
async def test_a_record_makes_the_round_trip(connect, credentials):
    transport, batches = connect(**credentials), asyncio.Queue()
    try:
        await transport.publish([RECORD])
        async with background(transport.consume(RECORD.address, batches.put)):
            assert await asyncio.wait_for(batches.get(), PATIENCE) == [RECORD]
    finally:
        await transport.close()


@pytest.mark.parametrize(
    "credentials",
    [
        {"password": "wrong"},
        {"identity": "stranger"},
        {"password": "right", "trusting": "stranger"},
    ],
    ids=str,
)
async def test_the_bus_is_unavailable_unless_each_side_trusts_the_other(connect, credentials):
    with pytest.raises(BusUnavailable):
        await connect(**credentials).publish([RECORD])
