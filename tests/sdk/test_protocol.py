"""A client on aioquic that knows only docs/protocol.md and the .proto files."""

import asyncio
import contextlib
import hashlib
import importlib
import ssl
import sys
from dataclasses import dataclass
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from aioquic.asyncio import connect
from aioquic.quic.configuration import QuicConfiguration
from conftest import ROOT, run
from cryptography.hazmat.primitives.serialization import Encoding

PROTOCOL_VERSIONS = {"ROLE_GAME_SERVER": 1, "ROLE_VIEWER": 2}

# A message starts with its length as a varint: seven bits to a byte, the lowest first.
VARINT_BITS = 0x7F
VARINT_CONTINUES = 0x80

VIEW = 3
FOUNTAIN_ID = 42


@pytest.fixture
def proto(tmp_path, monkeypatch):
    """The modules that protoc makes of `session.proto` and `frame.proto`."""
    files = (ROOT / "proto/emberline/v1").glob("*.proto")
    run(sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT}/proto", f"--python_out={tmp_path}", *files)
    monkeypatch.syspath_prepend(tmp_path)
    return SimpleNamespace(
        session=importlib.import_module("emberline.v1.session_pb2"),
        frame=importlib.import_module("emberline.v1.frame_pb2"),
    )


def write_message(writer, message):
    body = message.SerializeToString()
    prefix = bytearray()
    length = len(body)
    while length > VARINT_BITS:
        prefix.append(length & VARINT_BITS | VARINT_CONTINUES)
        length >>= 7
    prefix.append(length)
    writer.write(bytes(prefix) + body)


async def read_message(reader, kind):
    length = 0
    shift = 0
    while True:
        [byte] = await reader.readexactly(1)
        length |= (byte & VARINT_BITS) << shift
        shift += 7
        if not byte & VARINT_CONTINUES:
            break
    return kind.FromString(await reader.readexactly(length))


@dataclass
class Session:
    """A session that the daemon has welcomed."""

    # The two halves of the control stream.
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    # A reader and a writer for each one-way stream that the daemon has opened.
    streams: asyncio.Queue


@contextlib.asynccontextmanager
async def open_session(proto, url, role):
    parts = urlsplit(url)
    query = parse_qs(parts.query)
    streams = asyncio.Queue()

    def accept_stream(reader, writer):
        streams.put_nowait((reader, writer))

    # The pin below takes the place of the check of the chain.
    configuration = QuicConfiguration(alpn_protocols=["emberline"], verify_mode=ssl.CERT_NONE)
    async with connect(parts.hostname, parts.port, configuration=configuration, stream_handler=accept_stream) as quic:
        certificate = quic._quic.tls._peer_certificate.public_bytes(Encoding.DER)
        assert [hashlib.sha256(certificate).hexdigest()] == query["cert"]

        reader, writer = await quic.create_stream()
        hello = {
            "version": PROTOCOL_VERSIONS[role],
            "role": role,
            "stage": unquote(parts.path.removeprefix("/")),
            "name": "py",
            "session": 7,
            "token": query["token"][0],
        }
        write_message(writer, proto.session.ClientMessage(hello=hello))
        answer = await read_message(reader, proto.session.DaemonMessage)
        assert answer.welcome.tick_rate == 60
        yield Session(reader, writer, streams)


async def spawn_fountain(proto, game):
    """Sends a good spawn and a bad one, and checks that the second alone is refused."""
    spawns = [{"spawn": {"id": FOUNTAIN_ID, "effect": "fountain"}}, {"spawn": {"effect": "no such thing"}}]
    write_message(game.writer, proto.session.ClientMessage(events={"first_sequence": 1, "events": spawns}))

    answer = await read_message(game.reader, proto.session.DaemonMessage)
    assert answer.acknowledgement.sequence == 2
    assert [refusal.sequence for refusal in answer.acknowledgement.refusals] == [2]


async def follow_draw_list(proto, view_stream):
    """Keeps the draw list through sixty blocks, and returns the first look of its first play's variant."""
    sources = {}
    looks = {}
    variant_looks = {}
    blocks_read = 0
    last_tick = 0
    while blocks_read < 60:
        frame = await read_message(view_stream, proto.frame.Frame)
        assert frame.tick > last_tick
        # Each block, and each step of a gap between blocks, stands for a source that was already listed.
        assert sum(frame.block_gaps) + len(frame.blocks) <= len(sources)

        for entry in frame.looks:
            looks[entry.id] = entry.look
        for pages in frame.variants:
            if pages.first == 0:
                variant_looks[pages.name] = [looks[look_id] for look_id in pages.looks]
        for source_id in frame.left:
            sources.pop(source_id, None)
        for source in frame.entered:
            sources[source.id] = source
        blocks_read += len(frame.blocks)
        last_tick = frame.tick

    assert {source.owner for source in sources.values()} == {FOUNTAIN_ID}
    # The fountain's pool and mist play from variants, and its jet is live.
    plays = [source.play for source in sources.values() if source.HasField("play")]
    live_sources = [source for source in sources.values() if not source.HasField("play")]
    assert live_sources
    assert all(source.look in looks for source in live_sources)
    return variant_looks[plays[0].variant][0]


async def fetch_texture(proto, viewer, texture_hash):
    """Asks for a texture, and checks that a whole PNG file comes on a stream of its own."""
    write_message(viewer.writer, proto.session.ClientMessage(asset_request={"hash": texture_hash}))

    asset_stream, _asset_writer = await viewer.streams.get()
    header = await read_message(asset_stream, proto.session.StreamHeader)
    content = await asset_stream.read()
    assert header.asset.hash == texture_hash
    assert header.asset.size_bytes == len(content)
    assert content[1:4] == b"PNG"


async def play_and_watch(proto, daemon):
    async with (
        open_session(proto, daemon.url("emit"), "ROLE_GAME_SERVER") as game,
        open_session(proto, daemon.url("view"), "ROLE_VIEWER") as viewer,
    ):
        write_message(viewer.writer, proto.session.ClientMessage(set_view={"view": VIEW, "everything": True}))
        view_stream, _view_writer = await viewer.streams.get()
        header = await read_message(view_stream, proto.session.StreamHeader)
        assert header.view.view == VIEW

        await spawn_fountain(proto, game)
        look = await follow_draw_list(proto, view_stream)
        await fetch_texture(proto, viewer, look.material.texture)


def test_a_client_written_from_the_manual_sends_events_and_reads_frames_and_a_texture(daemon, proto):
    asyncio.run(asyncio.wait_for(play_and_watch(proto, daemon), timeout=60))
