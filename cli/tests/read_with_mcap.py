"""Reads a recording with the mcap package alone, and prints what it finds as JSON.

Usage: python3 read_with_mcap.py FILE
"""

import json
import sys
from collections import Counter

from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory


def summarize(reader):
    messages_by_topic = Counter()
    marker_labels = []
    spawned_effects = []
    block_count = 0
    page_count = 0
    for _schema, channel, _record, message in reader.iter_decoded_messages():
        messages_by_topic[channel.topic] += 1
        if channel.topic == "/markers":
            marker_labels.append(message.label)
        elif channel.topic == "/events":
            spawned_effects += [event.spawn.effect for event in message.events if event.HasField("spawn")]
        elif channel.topic == "/ticks":
            block_count += len(message.frame.blocks)
        elif channel.topic == "/variants":
            page_count += len(message.pages.pages)

    description = next(reader.iter_metadata()).metadata
    asset_types = {asset.media_type for asset in reader.iter_attachments()}
    return {
        "topics": messages_by_topic,
        "labels": marker_labels,
        "effects": spawned_effects,
        "blocks": block_count,
        "pages": page_count,
        "stage": description["stage"],
        "assets": sorted(asset_types),
    }


def main():
    with open(sys.argv[1], "rb") as file:
        # A recording holds its own protobuf schemas, so decoding it needs no generated code.
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        print(json.dumps(summarize(reader)))


if __name__ == "__main__":
    main()
