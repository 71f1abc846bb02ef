// Provokes each kind of feedback, and checks that it has just the keys that its type declares.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Client } from "@emberline/sdk";

/** Returns an item without its tick, which no test can know. */
function timeless({ tick, ...rest }) {
  assert.ok(Number.isInteger(tick));
  return rest;
}

const client = new Client(process.argv[2], "feedback");
const emptyAir = { from: [0, 90, 0], to: new Float32Array([1, 90, 0]) };

const answer = await client.sight({ id: 3, ...emptyAir });
assert.deepEqual(timeless(answer), { kind: "sight", number: 1, id: 3, transmittance: 1 });

// A flush that has resolved has brought its answers.
const changes = [];
client.on("sightline", (change) => changes.push(timeless(change)));
client.sightline({ id: 4, ...emptyAir });
await client.flush();
assert.deepEqual(changes, [{ kind: "sightline", id: 4, transmittance: 1, blocked: false }]);

// The grenade goes straight up, and dies where it lands.
client.spawn({ effect: "grenade", id: 5, position: [2, 1, 3] });
const [[hit], [end]] = await Promise.all([once(client, "hit"), once(client, "end")]);
const { position, speed, ...exact } = timeless(hit);
const onGround = { normal: [0, 1, 0], surface: "ground", surface_id: 0 };
assert.deepEqual(exact, { kind: "hit", id: 5, effect: "grenade", emitter: "0", ...onGround });
assert.ok(Math.hypot(position[0] - 2, position[1], position[2] - 3) < 0.01);
assert.ok(Math.abs(speed - Math.sqrt(8 ** 2 + 2 * 9.81)) < 0.3);
assert.deepEqual(timeless(end), { kind: "end", id: 5, effect: "grenade", stopped: false });

// Many questions at once each get their own answer.
const ids = Array.from({ length: 2000 }, (_, index) => index + 1);
const answers = await Promise.all(ids.map((id) => client.sight({ id, ...emptyAir })));
assert.deepEqual(answers.map(({ id }) => id), ids);

const counts = { queued: 0, dropped: 0, refused: 0, restorations: 0, forgotten: 0, feedbackLost: 0 };
await client.flush();
assert.deepEqual(client.status(), { connected: true, fault: null, ...counts });
await client.close();
