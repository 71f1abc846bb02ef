"""Rewrites a recording with the mcap package, once in each of the ways that it can lay a file out."""

import sys
from pathlib import Path

from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType, Writer

LAYOUTS = {
    "zstd": {},
    "lz4": {"compression": CompressionType.LZ4, "chunk_size": 2000, "enable_data_crcs": True},
    "plain": {"compression": CompressionType.NONE, "enable_crcs": False, "index_types": IndexType.NONE},
    "unchunked": {"use_chunking": False},
}

source = Path(sys.argv[1])
for name, layout in LAYOUTS.items():
    with source.open("rb") as original, source.with_stem(name).open("wb") as copy:
        reader = make_reader(original)
        writer = Writer(copy, **layout)
        writer.start()
        # Channels are numbered as they are met, and the metadata goes last.
        channel_ids = {}
        for schema, channel, message in reader.iter_messages():
            if channel.id not in channel_ids:
                schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
                channel_ids[channel.id] = writer.register_channel(channel.topic, channel.message_encoding, schema_id)
            channel_id = channel_ids[channel.id]
            writer.add_message(channel_id, message.log_time, message.data, message.publish_time, message.sequence)
        for asset in reader.iter_attachments():
            writer.add_attachment(asset.create_time, asset.log_time, asset.name, asset.media_type, asset.data)
        writer.add_metadata("notes", {"by": "an editor"})
        for metadata in reader.iter_metadata():
            writer.add_metadata(metadata.name, metadata.metadata)
        writer.finish()
