"""A client on aioquic that knows only docs/protocol.md and the .proto files."""

import asyncio
import contextlib
import hashlib
import importlib
import ssl
import sys
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from aioquic.asyncio import connect
from aioquic.quic.configuration import QuicConfiguration
from conftest import ROOT, run
from cryptography.hazmat.primitives.serialization import Encoding


@pytest.fixture
def messages(tmp_path, monkeypatch):
    files = (ROOT / "proto/emberline/v1").glob("*.proto")
    run(sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT}/proto", f"--python_out={tmp_path}", *files)
    monkeypatch.syspath_prepend(tmp_path)
    return [importlib.import_module(f"emberline.v1.{name}_pb2") for name in ("session", "frame")]


def write(writer, message):
    body = message.SerializeToString()
    length, prefix = len(body), bytearray()
    while length > 127:
        prefix.append(length & 127 | 128)
        length >>= 7
    writer.write(bytes([*prefix, length]) + body)


async def read(reader, kind):
    length, shift, byte = 0, 0, 128
    while byte & 128:
        [byte] = await reader.readexactly(1)
        length, shift = length | (byte & 127) << shift, shift + 7
    return kind.FromString(await reader.readexactly(length))


@contextlib.asynccontextmanager
async def opened(session, url, role):
    """Gives the control stream's two halves, and a queue of the daemon's one-way streams."""
    parts = urlsplit(url)
    query, streams = parse_qs(parts.query), asyncio.Queue()
    # The pin below takes the place of the check of the chain.
    settings = QuicConfiguration(alpn_protocols=["emberline"], verify_mode=ssl.CERT_NONE)
    options = {"configuration": settings, "stream_handler": lambda *halves: streams.put_nowait(halves)}
    async with connect(parts.hostname, parts.port, **options) as quic:
        certificate = quic._quic.tls._peer_certificate.public_bytes(Encoding.DER)
        assert [hashlib.sha256(certificate).hexdigest()] == query["cert"]
        reader, writer = await quic.create_stream()
        version = {"ROLE_GAME_SERVER": 1, "ROLE_VIEWER": 2}[role]
        hello = {"version": version, "role": role, "stage": unquote(parts.path[1:]), "name": "py", "session": 7}
        write(writer, session.ClientMessage(hello={**hello, "token": query["token"][0]}))
        assert (await read(reader, session.DaemonMessage)).welcome.tick_rate == 60
        yield reader, writer, streams


async def play(daemon, session, frames):
    async with (
        opened(session, daemon.url("emit"), "ROLE_GAME_SERVER") as (answers, events, _),
        opened(session, daemon.url("view"), "ROLE_VIEWER") as (_, control, streams),
    ):
        write(control, session.ClientMessage(set_view={"view": 3, "everything": True}))
        view, _view_writer = await streams.get()
        assert (await read(view, session.StreamHeader)).view.view == 3

        spawns = [{"spawn": {"id": 42, "effect": "fountain"}}, {"spawn": {"effect": "no such thing"}}]
        write(events, session.ClientMessage(events={"first_sequence": 1, "events": spawns}))
        answer = (await read(answers, session.DaemonMessage)).acknowledgement
        assert (answer.sequence, [refusal.sequence for refusal in answer.refusals]) == (2, [2])

        listed, looks, blocks, tick = {}, {}, 0, 0
        while blocks < 60:
            frame = await read(view, frames.Frame)
            assert frame.tick > tick and sum(frame.block_gaps) + len(frame.blocks) <= len(listed)
            looks.update((entry.id, entry.look) for entry in frame.looks)
            listed = {id: source for id, source in listed.items() if id not in frame.left}
            listed.update((source.id, source) for source in frame.entered)
            blocks, tick = blocks + len(frame.blocks), frame.tick
        assert {source.owner for source in listed.values()} == {42}

        texture = looks[listed[min(listed)].look].material.texture
        write(control, session.ClientMessage(asset_request={"hash": texture}))
        asset, _asset_writer = await streams.get()
        header, content = (await read(asset, session.StreamHeader)).asset, await asset.read()
        assert (header.hash, header.size_bytes, content[1:4]) == (texture, len(content), b"PNG")


def test_a_client_written_from_the_manual_sends_events_and_reads_frames_and_a_texture(daemon, messages):
    asyncio.run(asyncio.wait_for(play(daemon, *messages), 60))
