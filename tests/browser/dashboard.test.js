// The dashboard against a real daemon.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import {
  assertOnlyAskedDaemon,
  emberline,
  eventually,
  launch,
  mintToken,
  newPage,
  sendEvents,
  serve,
} from "./harness.js";

/** A name that would show as an image if the page took it for HTML. */
const MARKUP = "<img src=x onerror=alert(1)>";
const TORCH = { spawn: { id: 1, effect: "torch" } };
const DESKTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };

let browser;
before(async () => {
  browser = await launch();
});
after(() => browser?.close());

/** Reads a number as the page prints it, such as 1,024. */
function parseCount(text) {
  return Number(text.replaceAll(",", ""));
}

/** The number that the page shows beside a label. */
async function counter(page, label) {
  return parseCount(await page.textContent(`dt:text-is("${label}") + dd`));
}

/** A batch with one vertex, which is no whole quad, and so trips the tripwire `partial-primitive`. */
function brokenBatch(family) {
  return { batch: { id: 9, family, quads: [[0, 0, 0]] } };
}

/** Runs in the page. Waits for a violation's row, and gives the text of the tick that the page shows at that moment. */
function tickWhenViolationShows() {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector("td[data-label=Rule]")) return;
      const label = [...document.querySelectorAll("dt")].find((term) => term.textContent === "Tick");
      resolve(label.nextElementSibling.textContent);
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
}

test("counters move, a violation shows within a second of ticks, and the loss of the daemon is said", async (t) => {
  const daemon = await serve(t);
  const { page, requests, errors } = await newPage(t, browser, DESKTOP);
  await page.goto(daemon.http);
  await page.getByText("No stage is open").waitFor();

  await daemon.send(TORCH);
  await page.click("td[data-label=Stage] a");
  const firstTick = await counter(page, "Tick");
  await eventually("the tick to move", async () => (await counter(page, "Tick")) > firstTick);

  // The page's own tick says when it first showed the row, so a slow browser is not held against the daemon.
  const showing = page.evaluate(tickWhenViolationShows);
  await assert.rejects(daemon.send(brokenBatch("tracers")));
  const shownTick = parseCount(await showing);
  const violationTick = parseCount(await page.textContent("td[data-label='First tick']"));
  const ticksLate = shownTick - violationTick;
  assert.ok(ticksLate < 60, `${ticksLate} ticks`);
  const cells = await page.locator("td[data-label=Rule], td[data-label=Producer]").allTextContents();
  assert.deepEqual(cells, ["partial-primitive", "tracers"]);
  assertOnlyAskedDaemon(requests, daemon);
  assert.deepEqual(errors, []);

  await daemon.stop();
  await page.getByText("Lost the daemon").waitFor();
  await serve(t, [], daemon);
  await page.getByText("No stage of this name is open").waitFor();
});

test("three causes of a missing effect each get their answer, and an operator disconnects the viewer", async (t) => {
  const daemon = await serve(t);
  const onAnotherLayer = { spawn: { id: 2, effect: "fireflies", layer: 5 } };
  const behindTheCamera = { spawn: { id: 3, effect: "portal", position: [0, 0, 30] } };
  const misspelt = { spawn: { effect: "firebal" } };
  await assert.rejects(daemon.send(TORCH, onAnotherLayer, behindTheCamera, misspelt));
  const camera = ["--look-at", "0,1,0", "--distance", "4", "--yaw", "0"];
  const viewer = emberline(["view", daemon.url, "--headless", "--size", "32x32", "--seconds", "100", ...camera]);
  const viewerIsDisconnected = assert.rejects(viewer, /an operator disconnected/);
  const { page } = await newPage(t, browser, DESKTOP);
  await page.goto(`${daemon.http}#viewers`);
  await page.getByRole("link", { name: "Why?" }).click();

  const causes = { torch: "drawn", fireflies: "wrong-layer", portal: "outside-frustum", firebal: "refused" };
  for (const [effect, cause] of Object.entries(causes)) {
    await page.fill("[name=effect]", effect);
    await eventually(cause, async () => {
      await page.press("[name=effect]", "Enter");
      return (await page.getAttribute("#answer h2", "data-cause")) === cause;
    });
  }
  assert.match(await page.textContent("#answer"), /did you mean "fireball"/);

  await page.getByRole("link", { name: "Viewers" }).click();
  page.on("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Disconnect" }).click();
  await viewerIsDisconnected;
});

test("markup in names stays text, a phone needs no sideways scrolling, and an operator's buttons work", async (t) => {
  // The markup is the name of a stage, of an effect and of a producer.
  const daemon = await serve(t, ["--record", "matches", "--record-on-demand"]);
  const stageUrl = daemon.url.replace("/main", `/${encodeURIComponent(MARKUP)}`);
  await assert.rejects(sendEvents(stageUrl, [{ spawn: { effect: MARKUP } }, brokenBatch(MARKUP)]));
  const { page, errors } = await newPage(t, browser, PHONE);

  const stageQuery = new URLSearchParams({ stage: MARKUP });
  const whyRoute = `why?${stageQuery}&effect=${encodeURIComponent(MARKUP)}`;
  for (const route of ["overview", "tripwires", whyRoute, `stage?${stageQuery}`]) {
    await page.goto(`${daemon.http}#${route}`);
    await page.locator("main td, #answer p").filter({ hasText: MARKUP }).first().waitFor();
    assert.equal(await page.locator("main img").count(), 0, route);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width, route);
  }

  await page.fill("[name=effect]", "torch");
  await page.press("[name=effect]", "Enter");
  await eventually("the test effect", async () => (await counter(page, "Sources")) > 0);

  await page.getByRole("button", { name: "Start recording" }).click();
  await page.getByRole("button", { name: "Stop recording" }).click();
  page.on("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Close the stage" }).click();
  await page.getByText("No stage of this name is open").waitFor();
  await page.getByRole("link", { name: "Recordings" }).click();
  assert.match(await page.textContent("main td a"), /\.mcap$/);
  assert.deepEqual(errors, []);
});

test("a picture in a new tab gets a token that views its stage, and never the operator's", async (t) => {
  const daemon = await serve(t, ["--tokens", "required"]);
  const operatorToken = await mintToken("--role", "emit,operate,view", "--stage", "*");
  await sendEvents(`${daemon.url}&token=${operatorToken}`, [TORCH]);
  const { page } = await newPage(t, browser, DESKTOP);
  await page.goto(`${daemon.http}#token=${operatorToken}`);
  await page.click("td[data-label=Stage] a");
  const link = page.getByRole("link", { name: "Open in a new tab" });
  assert.equal(await link.getAttribute("href"), "view?stage=main");

  const [tab] = await Promise.all([page.waitForEvent("popup"), link.click()]);
  await tab.waitForURL(/#token=/, { waitUntil: "commit" });

  // A token's claims are the second of its three parts.
  const encodedClaims = new URL(tab.url()).hash.split(".")[1];
  const claims = JSON.parse(Buffer.from(encodedClaims, "base64url").toString());
  assert.deepEqual(claims.roles, ["view"]);
  assert.equal(claims.stage, "main");
});
