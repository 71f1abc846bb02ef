// Misuses the package, and checks that each error names its cause. Its arguments are a game's URL and a viewer's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Client, EmberlineError } from "@emberline/sdk";

const [gameUrl, viewerUrl] = process.argv.slice(2);

function assertInvalid(call, message) {
  assert.throws(call, EmberlineError);
  assert.throws(call, { code: "INVALID", message });
}

assertInvalid(() => new Client("junk", "x"), /emberline:\/\//);
assertInvalid(() => new Client(gameUrl), /name must be a string/);
assertInvalid(() => new Client(gameUrl, "x", { linger: -1 }), /linger must be milliseconds/);

const client = new Client(gameUrl, "x");
assertInvalid(() => client.send({ wimd: {} }), /unknown event `wimd`/);
assertInvalid(() => client.send(), /give one event/);
assertInvalid(() => client.stop(1), /stop: .*expected an object/);
assertInvalid(() => client.spawn({ efect: "torch" }), /unknown key `efect`/);
assertInvalid(() => client.spawn({ effect: "torch", scale: NaN }), /`scale` is NaN/);
assertInvalid(() => client.move({ id: 1, position: [0, Infinity, 0] }), /item 1 of \[0, Infinity, 0\]/);
assertInvalid(() => client.stop({ id: 1n }), /`id` is a bigint/);
assertInvalid(() => client.collider({ id: 1 }), /needs one of/);
assertInvalid(() => client.setGameTime(NaN), /not finite/);
await assert.rejects(client.flush({ timeout: "soon" }), { code: "INVALID" });

// A refusal that nothing listens for is a warning.
client.spawn({ effect: "campfier" });
const [warning] = await once(process, "warning");
assert.match(warning.message, /campfire/);

const number = client.stop({ id: 9 });
const [refusal] = await once(client, "refusal");
assert.deepEqual([refusal.number, refusal.reason], [number, "UnknownId"]);
await assert.rejects(client.sight({ from: { owner: 9 }, to: [0, 0, 0] }), { code: "REFUSED", message: /owner/ });

// A listener that throws costs no other news.
const uncaught = once(process, "uncaughtException");
client.once("refusal", () => assert.fail("from a listener"));
client.stop({ id: 9 });
await client.flush();
assert.equal((await uncaught)[0].message, "from a listener");

await client.close();
assert.throws(() => client.stop({ id: 1 }), { code: "CLOSED" });
await assert.rejects(client.flush(), { code: "CLOSED" });

const viewer = new Client(viewerUrl, "x");
const unanswered = viewer.sight({ from: [0, 0, 0], to: [1, 0, 0] }, { timeout: 60_000 });
const [fault] = await once(viewer, "disconnect");
assert.equal(fault.code, "DENIED");
await assert.rejects(viewer.flush({ timeout: 0 }), { code: "DENIED", message: /role emit/ });
await Promise.all([viewer.close(), assert.rejects(unanswered, { code: "CLOSED" })]);
