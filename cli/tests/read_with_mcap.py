"""Reads a recording with the mcap package alone, and prints what it finds as JSON."""

import json
import sys
from collections import Counter

from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

with open(sys.argv[1], "rb") as file:
    reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
    found = {"topics": Counter(), "labels": [], "effects": [], "blocks": 0}
    for _, channel, _, message in reader.iter_decoded_messages():
        found["topics"][channel.topic] += 1
        if channel.topic == "/markers":
            found["labels"].append(message.label)
        elif channel.topic == "/events":
            found["effects"] += [event.spawn.effect for event in message.events if event.HasField("spawn")]
        elif channel.topic == "/ticks":
            found["blocks"] += len(message.frame.blocks)
    found["stage"] = next(reader.iter_metadata()).metadata["stage"]
    found["assets"] = sorted({asset.media_type for asset in reader.iter_attachments()})
    print(json.dumps(found))
