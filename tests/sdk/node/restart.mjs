// Lives through an outage, which the test makes when this asks for it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { Client } from "@emberline/sdk";

const client = new Client(process.argv[2], "restart");
client.spawn({ effect: "mage", id: 1 });
await client.flush();

console.log("stop the daemon");
await once(client, "disconnect");
await assert.rejects(client.sight({ from: [0, 9, 0], to: [1, 9, 0] }, { timeout: 50 }), { code: "CONNECTION" });
await assert.rejects(client.flush({ timeout: 50 }), { code: "CONNECTION" });

// The event loop turns while a flush waits.
let isFlushed = false;
const flush = client.flush({ timeout: 60_000 }).then(() => (isFlushed = true));
await setImmediate();
assert.ok(!isFlushed);

console.log("start the daemon");
await Promise.all([once(client, "connect"), flush]);

// The new daemon would refuse this if it lacked the mage.
await client.sight({ from: { owner: 1, part: "head" }, to: [0, 9, 0] });
assert.equal(client.status().restorations, 1);
await client.close();
console.log("restored");
