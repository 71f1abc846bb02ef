// The viewer's page, `/view`, against a real daemon.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import {
  assertOnlyAskedDaemon,
  difference,
  emberline,
  eventually,
  folder,
  launch,
  mintToken,
  newPage,
  sendEvents,
  serve,
} from "./harness.js";

/** How far a browser's picture may be from the native viewer's. */
const TOLERANCE = { meanLevels: 1.5, unlikeShare: 0.01 };
/** The most that the page and all that it loads may weigh, compressed. */
const PAGE_BYTES_MAX = 2_500_000;
const CAMPFIRE = { spawn: { id: 1, effect: "campfire", position: [0, 0, 0] } };
/** One moment of the demo, with models, the sky, water, particles, a beam and bloom. The keys are flags' names too. */
const SHOT = { from: "2.9", "look-at": "0,2.5,0", distance: "14.5", pitch: "10" };
/** A moment at which the frost, the ring and the shield are each partly dissolved. */
const MATERIALS_SHOT = { from: "0.5", "look-at": "0,1.5,0", distance: "9", pitch: "20" };
const SMALL_VIEWPORT = { width: 240, height: 160 };
const HIDE_OVERLAYS_KEY = "h";
const STEP_KEY = ".";

let browser;
before(async () => {
  await emberline(["demo", "--headless", "--seconds", "5", "--size", "32x32", "--record", "demo.mcap"]);
  browser = await launch();
});
after(() => browser?.close());

/** The link to the demo's recording, paused at `SHOT`, with some further options. */
function replayLink(daemon, options = {}) {
  const query = new URLSearchParams({ stage: "demo.mcap", ...SHOT, paused: "", ...options });
  return new URL(`view?${query}`, daemon.http).href;
}

function summary(page) {
  return page.evaluate(() => globalThis.emberline.summary());
}

function statusText(page) {
  return page.locator("#status").textContent();
}

async function untilStatusMatches(page, pattern) {
  await eventually(`the status to match ${pattern}`, async () => pattern.test(await statusText(page)));
}

/** Waits until the page plays, and fails at once with its message if it cannot. */
async function untilPlaying(page) {
  await page.waitForFunction(() => ["playing", "failed"].includes(document.body.dataset.state));
  const state = await page.evaluate(() => document.body.dataset.state);
  assert.equal(state, "playing", await statusText(page));
}

/** Waits until the viewer has begun to hold its picture, and returns that as a PNG file. */
async function heldPicture(page) {
  await untilPlaying(page);
  let previous = await summary(page);
  await eventually("the picture to be held", async () => {
    const current = await summary(page);
    const isHeld = current.frames_drawn === previous.frames_drawn && current.frames_held > previous.frames_held;
    previous = current;
    return isHeld;
  });
  return page.screenshot();
}

/** Draws a shot of a recording with the native viewer, and returns its summary and its picture. */
async function drawNatively(daemon, recording, shot) {
  const url = daemon.url.replace("/main", `/${recording}`);
  const shotFlags = Object.entries(shot).flatMap(([name, value]) => [`--${name}`, value]);
  const outputFlags = ["--size", "480x270", "--screenshot", "native.png", "--json"];
  const printed = await emberline(["view", url, "--headless", "--paused", ...outputFlags, ...shotFlags]);
  return { summary: JSON.parse(printed), picture: readFileSync(join(folder, "native.png")) };
}

/** Checks that a browser draws a shot of a recording as the native viewer does, and asks no other host for anything. */
async function assertDrawsAsNative(t, backend, recording, shot) {
  const daemon = await serve(t, ["--replay", recording]);
  const native = await drawNatively(daemon, recording, shot);
  assert.ok(native.summary.particles > 100);
  const { page, requests, errors } = await newPage(t, browser);

  await page.goto(replayLink(daemon, { stage: recording, ...shot, backend }));
  await untilPlaying(page);
  await page.keyboard.press(HIDE_OVERLAYS_KEY);
  const { meanLevels, unlikeShare } = difference(await heldPicture(page), native.picture);

  const unlikePercent = (100 * unlikeShare).toFixed(2);
  t.diagnostic(`mean difference ${meanLevels.toFixed(2)}/255; ${unlikePercent}% of pixels differ by over 16`);
  const inBrowser = await summary(page);
  assert.equal(inBrowser.backend, backend);
  assert.equal(inBrowser.tick, native.summary.tick);
  assert.equal(inBrowser.particles, native.summary.particles);
  assert.deepEqual(inBrowser.notices, []);
  assert.ok(meanLevels < TOLERANCE.meanLevels, `${meanLevels}`);
  assert.ok(unlikeShare < TOLERANCE.unlikeShare, `${unlikeShare}`);
  assertOnlyAskedDaemon(requests, daemon);
  assert.deepEqual(errors, []);
}

/** Records the starter effects that have materials side by side, and returns the recording's name. */
async function recordMaterials(t, name) {
  const daemon = await serve(t, ["--record", name]);
  const places = { "frost-nova": [0, 0, 1], inferno: [4, 0, 0], shield: [-4, 0, 0], ray: [-4, 3.5, 0] };
  const spawns = Object.entries(places).map(([effect, position]) => ({ spawn: { effect, position } }));
  await sendEvents(daemon.url, [...spawns, { at: 1, marker: { label: "end" } }]);
  await daemon.stop();
  const [file] = readdirSync(join(folder, name));
  renameSync(join(folder, name, file), join(folder, `${name}.mcap`));
  return `${name}.mcap`;
}

for (const backend of ["WebGPU", "WebGL2"]) {
  test(`on ${backend}, the picture matches the native viewer's, and nothing comes from another host`, (t) =>
    assertDrawsAsNative(t, backend, "demo.mcap", SHOT));

  test(`on ${backend}, materials on quads, meshes, beams and decals match the native viewer's`, async (t) => {
    const recording = await recordMaterials(t, `materials-${backend.toLowerCase()}`);
    await assertDrawsAsNative(t, backend, recording, MATERIALS_SHOT);
  });
}

async function untilFireBurns(page) {
  await eventually("the fire", async () => {
    await untilPlaying(page);
    return (await summary(page)).particles > 100;
  });
}

test("a second visit downloads no variant", async (t) => {
  const daemon = await serve(t);
  const { page } = await newPage(t, browser, { viewport: { width: 200, height: 150 } });
  await daemon.send({ preload: { effects: ["torch"] } });
  await page.goto(new URL("view", daemon.http).href);
  // The torch has two endless emitters, each with eight variants.
  const keptVariants = () => page.evaluate(async () => (await (await caches.open("emberline-variants")).keys()).length);
  await eventually("the variants to be kept", async () => (await keptVariants()) === 16);
  assert.ok((await summary(page)).variant_bytes > 0);

  await daemon.send({ spawn: { effect: "torch", position: [0, 1, 0] } });
  await page.reload();
  await eventually("the torch", async () => {
    await untilPlaying(page);
    return (await summary(page)).particles > 10;
  });
  assert.equal((await summary(page)).variant_bytes, 0);
});

test("a live stage plays from a small download, a second visit fetches no asset, and a restarted daemon is found again", async (t) => {
  const daemon = await serve(t);
  const { page } = await newPage(t, browser, { viewport: { width: 200, height: 150 } });
  await page.goto(new URL("view", daemon.http).href);
  await untilStatusMatches(page, /waiting for a game server/);

  const pageBytes = await page.evaluate(() =>
    performance.getEntries().reduce((total, entry) => total + (entry.encodedBodySize ?? 0), 0),
  );
  t.diagnostic(`the page is ${pageBytes} bytes, compressed`);
  // The lower bound shows that the WebAssembly was counted.
  assert.ok(pageBytes > 100_000);
  assert.ok(pageBytes < PAGE_BYTES_MAX);

  await daemon.send(CAMPFIRE);
  await untilFireBurns(page);
  assert.ok((await summary(page)).asset_bytes > 0);

  await page.reload();
  await untilFireBurns(page);
  assert.equal((await summary(page)).asset_bytes, 0);

  await daemon.stop();
  await untilStatusMatches(page, /reconnecting/);
  const restarted = await serve(t, [], daemon);
  await restarted.send(CAMPFIRE);
  await eventually("the new stage", async () => (await summary(page)).reconnects === 1);
  await untilFireBurns(page);
});

/** Moves fingers along one row of the page. Each step lists the X of every finger. */
async function touch(devTools, steps) {
  for (const [index, fingerXs] of steps.entries()) {
    const type = index === 0 ? "touchStart" : "touchMove";
    const touchPoints = fingerXs.map((x, id) => ({ x, y: 60, id }));
    await devTools.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await devTools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

async function dragMouse(page) {
  await page.mouse.move(100, 60);
  await page.mouse.down();
  await page.mouse.move(115, 60, { steps: 2 });
  await page.mouse.up();
}

test("keys work the replay, and the mouse and fingers move the camera", async (t) => {
  const daemon = await serve(t, ["--replay", "demo.mcap"]);
  const { page, errors } = await newPage(t, browser, { hasTouch: true, viewport: SMALL_VIEWPORT });
  await page.goto(replayLink(daemon, { bloom: "0" }));
  await untilPlaying(page);

  const { tick } = await summary(page);
  await page.keyboard.press(STEP_KEY);
  await eventually("a step", async () => (await summary(page)).tick === tick + 1);
  await page.keyboard.press(HIDE_OVERLAYS_KEY);

  const devTools = await page.context().newCDPSession(page);
  const gestures = {
    drag: () => dragMouse(page),
    wheel: () => page.mouse.wheel(0, 300),
    swipe: () => touch(devTools, [[120], [100], [90]]),
    pinch: () => touch(devTools, [[100, 140], [90, 150], [80, 160]]),
  };
  for (const [name, gesture] of Object.entries(gestures)) {
    const oldPicture = await heldPicture(page);
    await gesture();
    await eventually(`the ${name} to move the camera`, async () => {
      return difference(oldPicture, await page.screenshot()).unlikeShare > 0.05;
    });
  }
  assert.deepEqual(errors, []);
});

test("a lost WebGL2 context is replaced, and the picture is the same", async (t) => {
  const daemon = await serve(t, ["--replay", "demo.mcap"]);
  const { page } = await newPage(t, browser, { viewport: SMALL_VIEWPORT });
  await page.goto(replayLink(daemon, { backend: "webgl2" }));
  const oldPicture = await heldPicture(page);

  await page.evaluate(() => {
    const gl = document.querySelector("canvas").getContext("webgl2");
    gl.getExtension("WEBGL_lose_context").loseContext();
  });

  await eventually("another device", async () => (await summary(page)).restarts === 1);
  assert.equal(difference(oldPicture, await heldPicture(page)).unlikeShare, 0);
});

test("a bad link gets a plain message", async (t) => {
  const daemon = await serve(t);
  const { page } = await newPage(t, browser);

  await page.goto(`${daemon.http}/view?distance=<b>far`);

  await page.waitForSelector("[data-state=failed]", { state: "attached" });
  assert.match(await statusText(page), /`distance` is wrong/);
});

test("a browser without WebTransport plays over a WebSocket, and comes back after the daemon's restart", async (t) => {
  const first = await serve(t);
  await first.send(CAMPFIRE);
  const { page, errors } = await newPage(t, browser, { viewport: SMALL_VIEWPORT });
  await page.addInitScript(() => delete globalThis.WebTransport);

  await page.goto(`${first.http}/view`);
  await untilPlaying(page);
  await eventually("particles", async () => (await summary(page)).particles > 0);
  assert.equal((await summary(page)).transport, "websocket");
  assert.deepEqual(errors, []);

  await first.stop();
  await untilStatusMatches(page, /reconnecting/);
  const second = await serve(t, [], first);
  await second.send(CAMPFIRE);
  await untilPlaying(page);
  assert.equal((await summary(page)).reconnects, 1);
});

test("a guarded daemon's viewer and dashboard say that they need a token, and work with one", async (t) => {
  const daemon = await serve(t, ["--tokens", "required"]);
  const gameToken = await mintToken("--role", "emit");
  await sendEvents(`${daemon.url}&token=${gameToken}`, [CAMPFIRE]);
  const { page } = await newPage(t, browser);

  await page.goto(`${daemon.http}/view`);
  await untilStatusMatches(page, /needs a token/);

  await page.goto(daemon.http);
  await page.fill("#sign-in input", await mintToken("--role", "operate"));
  await page.click("#sign-in button");
  assert.equal(await page.textContent("td[data-label=Stage] a"), "main");

  const viewerToken = await mintToken("--role", "view");
  await page.goto(`${daemon.http}/view#token=${viewerToken}`);
  await eventually("particles", () => page.evaluate(() => globalThis.emberline?.summary().particles > 0));
});

test("the page plays a sound once it has been clicked, and none while it is muted", async (t) => {
  const art = new URL("../../sdk/python/arena/art", import.meta.url).pathname;
  const daemon = await serve(t, ["--effects", art]);
  const { page } = await newPage(t, browser, { viewport: SMALL_VIEWPORT });
  await sendEvents(daemon.url, [{ spawn: { id: 1, effect: "name", text: "Rook" } }]);
  await page.goto(new URL("view?look-at=0,1,0", daemon.http).href);
  await untilPlaying(page);
  const shoot = async () => {
    const { cues } = await summary(page);
    await sendEvents(daemon.url, [{ sound: { name: "shot.wav" } }]);
    await eventually("the cue", async () => (await summary(page)).cues > cues);
    return (await summary(page)).sounds;
  };
  assert.equal(await shoot(), 0);

  await page.mouse.click(5, 5);
  await eventually("a sound", async () => (await shoot()) > 0);

  await page.keyboard.press("m");
  const whenMuted = await shoot();
  assert.equal(await shoot(), whenMuted);
});
