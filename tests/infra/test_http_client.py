import asyncio
import gzip
import socket
from contextlib import asynccontextmanager

import pytest

from deskhand.infra.http_client import (
    HttpClient,
    NoResponse,
    NotSent,
    ResponseTooLarge,
    append_path,
)

GZIP = "Content-Encoding: gzip\r\n"


@asynccontextmanager
async def serving(body, headers="", *, before_answering=None):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        if before_answering:
            await before_answering(reader)
        writer.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n{headers}\r\n".encode())
        writer.write(body)
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", backlog=512) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"


@pytest.mark.parametrize(("pack", "headers"), [(bytes, ""), (gzip.compress, GZIP)])
async def test_a_body_may_be_as_long_as_the_limit_and_no_longer(pack, headers):
    client = HttpClient({}, timeout=60, max_bytes=1_000)
    async with serving(pack(b"a" * 1_000), headers) as url:
        assert (await client.request("GET", url)).body == b"a" * 1_000
    async with serving(pack(b"a" * 1_001), headers) as url:
        with pytest.raises(ResponseTooLarge):
            await client.request("GET", url)


async def test_a_body_that_is_ignored_may_be_long_and_unreadable():
    client = HttpClient({}, timeout=60, max_bytes=10)
    async with serving(b"a" * 1_000, GZIP) as url:
        assert (await client.request_ignoring_body("GET", url)).status == 200


async def test_a_refused_connection_proves_that_nothing_was_sent():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/"
        with pytest.raises(NotSent):
            await HttpClient({}, timeout=60).request("GET", url)


async def test_a_server_that_stays_silent_may_have_acted():
    async with serving(b"", before_answering=lambda reader: reader.read()) as url:
        with pytest.raises(NoResponse, match="TimeoutError"):
            await HttpClient({}, timeout=0.2, connect_timeout=60).request("GET", url)


async def test_no_call_waits_for_another_to_finish():
    all_arrived, client = asyncio.Barrier(150), HttpClient({}, timeout=60)
    async with serving(b"ok", before_answering=lambda _: all_arrived.wait()) as url:
        responses = await asyncio.gather(*(client.request("GET", url) for _ in range(150)))
    assert {response.body for response in responses} == {b"ok"}


def test_a_path_is_appended_before_the_query():
    assert append_path("http://127.0.0.1/v1/?v=2", "models") == "http://127.0.0.1/v1/models?v=2"
