"""Rewrites a recording with the mcap package, once in each of the ways that it can lay a file out.

Usage: python3 rewrite_with_mcap.py FILE. The copies go beside it, named after their layouts.
"""

import sys
from pathlib import Path

from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType, Writer

# The writer's options for each layout.
LAYOUTS = {
    "zstd": {},
    "lz4": {"compression": CompressionType.LZ4, "chunk_size": 2000, "enable_data_crcs": True},
    "plain": {"compression": CompressionType.NONE, "enable_crcs": False, "index_types": IndexType.NONE},
    "unchunked": {"use_chunking": False},
}


def copy_messages(reader, writer):
    """Copies every message. Channels are numbered as they are met, so their ids may differ from the original's."""
    new_channel_ids = {}
    for schema, channel, message in reader.iter_messages():
        if channel.id not in new_channel_ids:
            schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
            new_channel_ids[channel.id] = writer.register_channel(channel.topic, channel.message_encoding, schema_id)
        channel_id = new_channel_ids[channel.id]
        writer.add_message(channel_id, message.log_time, message.data, message.publish_time, message.sequence)


def rewrite(reader, writer):
    writer.start()
    copy_messages(reader, writer)
    for asset in reader.iter_attachments():
        writer.add_attachment(asset.create_time, asset.log_time, asset.name, asset.media_type, asset.data)
    # The recording's own metadata goes last, and after some that an editor has added.
    writer.add_metadata("notes", {"by": "an editor"})
    for metadata in reader.iter_metadata():
        writer.add_metadata(metadata.name, metadata.metadata)
    writer.finish()


def main():
    source = Path(sys.argv[1])
    for name, options in LAYOUTS.items():
        with source.open("rb") as original, source.with_stem(name).open("wb") as copy:
            rewrite(make_reader(original), Writer(copy, **options))


if __name__ == "__main__":
    main()
