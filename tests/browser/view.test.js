// `/view` against a real daemon.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { difference, emberline, eventually, folder, launch, newPage, serve } from "./harness.js";

/** How far a browser's picture may be from the native viewer's. */
const TOLERANCE = { mean: 1.5, far: 0.01 };
const SIZE_BYTES_MAX = 2_000_000;
const CAMPFIRE = { spawn: { id: 1, effect: "campfire", position: [0, 0, 0] } };
/** One moment of the demo, with models, the sky, water, particles, a beam and bloom. */
const SHOT = { from: "2.9", "look-at": "0,2.5,0", distance: "14.5", pitch: "10" };
const replayOf = (daemon, more = {}) => new URL(`view?${new URLSearchParams({ stage: "demo.mcap", ...SHOT, paused: "", ...more })}`, daemon.http).href;

let browser;
before(async () => {
  await emberline(["demo", "--headless", "--seconds", "5", "--size", "32x32", "--record", "demo.mcap"]);
  browser = await launch();
});
after(() => browser?.close());

const summary = (page) => page.evaluate(() => globalThis.emberline.summary());
const status = (page) => page.locator("#status").textContent();

async function playing(page) {
  await page.waitForFunction(() => ["playing", "failed"].includes(document.body.dataset.state));
  assert.equal(await page.evaluate(() => document.body.dataset.state), "playing", await status(page));
}

/** The picture, once the viewer has begun to hold it. */
async function still(page) {
  await playing(page);
  let before = await summary(page);
  await eventually("the picture to be held", async () => {
    const [then, now] = [before, (before = await summary(page))];
    return now.frames_drawn === then.frames_drawn && now.frames_held > then.frames_held;
  });
  return page.screenshot();
}

for (const backend of ["WebGPU", "WebGL2"]) {
  test(`on ${backend}, the picture matches the native viewer's, and nothing comes from another host`, async (t) => {
    const daemon = await serve(t, ["--replay", "demo.mcap"]);
    const flags = Object.entries(SHOT).flatMap(([name, value]) => [`--${name}`, value]);
    const url = daemon.url.replace("/main", "/demo.mcap");
    const native = JSON.parse(await emberline(["view", url, "--headless", "--paused", "--size", "480x270", "--screenshot", "native.png", "--json", ...flags]));
    const { page, requests, errors } = await newPage(t, browser);
    await page.goto(replayOf(daemon, { backend }));
    await playing(page);
    await page.keyboard.press("h");
    const found = difference(await still(page), readFileSync(join(folder, "native.png")));
    const seen = await summary(page);
    t.diagnostic(`mean difference ${found.mean.toFixed(2)}/255; ${(100 * found.far).toFixed(2)}% of pixels differ by over 16`);
    assert.deepEqual([seen.backend, seen.tick, seen.particles, seen.notices], [backend, native.tick, native.particles, []]);
    assert.ok(native.particles > 100 && found.mean < TOLERANCE.mean && found.far < TOLERANCE.far, JSON.stringify(found));
    assert.deepEqual([requests.filter((request) => new URL(request).origin !== new URL(daemon.http).origin), errors], [[], []]);
  });
}

test("a live stage plays from a small download, a second visit fetches no asset, and a restarted daemon is found again", async (t) => {
  const daemon = await serve(t);
  const { page } = await newPage(t, browser, { viewport: { width: 200, height: 150 } });
  await page.goto(new URL("view", daemon.http).href);
  await eventually("the page to wait for the stage", async () => /waiting for a game server/.test(await status(page)));
  const bytes = await page.evaluate(() => performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0));
  t.diagnostic(`the page is ${bytes} bytes, compressed`);
  assert.ok(bytes > 100_000 && bytes < SIZE_BYTES_MAX);
  const burning = () => eventually("the fire", async () => (await playing(page), (await summary(page)).particles > 100));
  await daemon.send(CAMPFIRE);
  await burning();
  assert.ok((await summary(page)).asset_bytes > 0);

  await page.reload();
  await burning();
  assert.equal((await summary(page)).asset_bytes, 0);

  await daemon.stop();
  await eventually("the loss to show", async () => /reconnecting/.test(await status(page)));
  await (await serve(t, [], daemon)).send(CAMPFIRE);
  await eventually("the new stage", async () => (await summary(page)).reconnects === 1);
  await burning();
});

test("keys work the replay, and the mouse and fingers move the camera", async (t) => {
  const daemon = await serve(t, ["--replay", "demo.mcap"]);
  const { page, errors } = await newPage(t, browser, { hasTouch: true, viewport: { width: 240, height: 160 } });
  await page.goto(replayOf(daemon, { bloom: "0" }));
  await playing(page);
  const { tick } = await summary(page);
  await page.keyboard.press(".");
  await eventually("a step", async () => (await summary(page)).tick === tick + 1);
  await page.keyboard.press("h");

  const input = await page.context().newCDPSession(page);
  const touch = async (...steps) => {
    for (const [nth, xs] of steps.entries()) {
      await input.send("Input.dispatchTouchEvent", { type: nth ? "touchMove" : "touchStart", touchPoints: xs.map((x, id) => ({ x, y: 60, id })) });
    }
    await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const gestures = {
    drag: async () => (await page.mouse.move(100, 60), await page.mouse.down(), await page.mouse.move(115, 60, { steps: 2 }), page.mouse.up()),
    wheel: () => page.mouse.wheel(0, 300),
    swipe: () => touch([120], [100], [90]),
    pinch: () => touch([100, 140], [90, 150], [80, 160]),
  };
  for (const [name, gesture] of Object.entries(gestures)) {
    const before = await still(page);
    await gesture();
    await eventually(`the ${name} to move the camera`, async () => difference(before, await page.screenshot()).far > 0.05);
  }
  assert.deepEqual(errors, []);
});

test("a lost WebGL2 context is replaced, and the picture is the same", async (t) => {
  const daemon = await serve(t, ["--replay", "demo.mcap"]);
  const { page } = await newPage(t, browser, { viewport: { width: 240, height: 160 } });
  await page.goto(replayOf(daemon, { backend: "webgl2" }));
  const before = await still(page);
  await page.evaluate(() => document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());
  await eventually("another device", async () => (await summary(page)).restarts === 1);
  assert.equal(difference(before, await still(page)).far, 0);
});

test("a browser without WebTransport, and a bad link, each get a plain message", async (t) => {
  const daemon = await serve(t);
  const { page } = await newPage(t, browser);
  const failure = async (path) => {
    await page.goto(new URL(path, daemon.http).href);
    await page.waitForSelector("[data-state=failed]", { state: "attached" });
    return status(page);
  };
  assert.match(await failure("view?distance=<b>far"), /`distance` is wrong/);
  await page.addInitScript(() => delete globalThis.WebTransport);
  assert.match(await failure("view"), /^This browser has no WebTransport\. .*emberline view/);
});

test("a guarded daemon's viewer and dashboard say that they need a token, and work with one", async (t) => {
  const daemon = await serve(t, ["--tokens", "required"]);
  const mint = async (role) => (await emberline(["token", "--state-dir", "state", "--role", role])).trim();
  await emberline(["send", `${daemon.url}&token=${await mint("emit")}`, "-"], JSON.stringify(CAMPFIRE));
  const { page } = await newPage(t, browser);
  await page.goto(`${daemon.http}/view`);
  await eventually("the denial", async () => /needs a token/.test(await status(page)));
  await page.goto(daemon.http);
  await page.fill("#sign-in input", await mint("operate"));
  await page.click("#sign-in button");
  assert.equal(await page.textContent("td[data-label=Stage] a"), "main");
  await page.goto(`${daemon.http}/view#token=${await mint("view")}`);
  await eventually("particles", () => page.evaluate(() => globalThis.emberline?.summary().particles > 0));
});
