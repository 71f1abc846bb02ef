// Sends each kind of event through its method, and prints the kinds. Its argument is a daemon's URL.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Client, type Event, type Position } from "@emberline/sdk";

class ListingClient extends Client {
  readonly kinds = new Set<string>();

  override send(event: Event): number {
    this.kinds.add(Object.keys(event)[0]);
    return super.send(event);
  }
}

/** This is only compiled. */
export function mistakes(client: Client): void {
  // @ts-expect-error: a spawn needs its effect.
  client.spawn({ id: 1 });
  // @ts-expect-error: the key is misspelt.
  client.move({ id: 1, postion: [0, 0, 0] });
  // @ts-expect-error: a tint has four channels.
  client.setTint({ id: 1, tint: [1, 1, 1] });
  // @ts-expect-error: there is no such blend.
  client.batch({ quads: [], blend: "screen" });
  // @ts-expect-error: only the daemon makes this event.
  client.send({ budget: {} });
  // @ts-expect-error: an end has no position.
  client.on("end", (end) => end.position);
}

const client = new ListingClient(process.argv[2], "typed");
client.on("refusal", ({ message }) => assert.fail(message));
const origin: Position = [0, 0, 0];

client.preload({ effects: ["smoke"] });
client.owner({ id: 1, position: origin, parts: { hand: { position: [0, 1, 0] } }, bounds: [origin, [1, 2, 1]] });
client.spawn({ id: 2, effect: "name", parameters: { opacity: 0.5, team: [1, 0, 0] } });
client.move({ id: 2, position: [1, 0, 0], teleport: true });
client.setParameter({ id: 2, name: "team", value: [0, 0, 1] });
client.setTint({ id: 2, tint: [1, 1, 1, 0.5] });
client.setText({ id: 2, text: "Wren" });
client.attach({ id: 2, owner: 1, part: "hand" });
client.detach({ id: 2 });
client.stop({ id: 2 });

client.spawn({ id: 3, effect: "mage" });
client.play({ id: 3, script: "heal" });
client.trigger({ id: 3, kind: "hit", intensity: 0.5 });
client.aim({ id: 3, targets: [{ owner: 1, part: "hand" }, { position: origin }] });
client.footfall({ id: 3, right: true });
client.kill({ id: 3 });
client.batch({ id: 4, triangles: [origin, [1, 0, 0], [0, 1, 0]], colors: [[1, 0, 0, 1]], blend: "alpha_key" });
client.model({ id: 5, url: "mage-blue" });
client.animate({ id: 5, clip: "walk", fade: 0.2 });
client.skyObject({ id: 6, url: "moon", window: [0.8, 0.2], distance: 100 });

client.wind({ velocity: [1, 0, 0] });
client.ground({ height: null });
client.terrain({ id: 1, heights: [[0, 1], [1, 0]], spacing: 2 });
client.water({ id: 2, position: origin, size: [4, 4] });
client.collider({ id: 3, sphere: 1 });
client.interior({ id: 4, position: origin, size: [2, 2, 2] });
client.remove({ id: 4 });
client.light();
client.fog({ end: 50 });
client.weather({ rain: 0.5, quality: "low" });
client.timeOfDay({ fraction: 0.5, day_seconds: 600 });

client.sound({ name: "shot.wav", owner: 1 });
await client.sight({ from: origin, to: { owner: 1, part: "hand" } });
client.sightline({ id: 1, from: origin, to: [1, 1, 1], layers: [0, 1] });
client.removeSightline({ id: 1 });
client.rules({ sky_scripts: true });
client.marker({ label: "goal" });
client.record({ on: false });
client.clear();
await client.flush();

client.closeStage();
const [fault] = await once(client, "disconnect");
assert.equal(fault.code, "STAGE_CLOSED");
assert.throws(() => client.clear(), { code: "STAGE_CLOSED" });
await client.close();
console.log(JSON.stringify([...client.kinds]));
