// The dashboard against a real daemon.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { emberline, eventually, launch, newPage, serve } from "./harness.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const TORCH = { spawn: { id: 1, effect: "torch" } };
const DESK = { viewport: { width: 1280, height: 800 } };

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

const fact = async (page, name) => Number((await page.textContent(`dt:text-is("${name}") + dd`)).replaceAll(",", ""));

test("counters move, a violation shows within a second of ticks, and the loss of the daemon is said", async (t) => {
  const daemon = await serve(t);
  const { page, requests, errors } = await newPage(t, browser, DESK);
  await page.goto(daemon.http);
  await page.getByText("No stage is open").waitFor();
  await daemon.send(TORCH);
  await page.click("td[data-label=Stage] a");
  const tick = await fact(page, "Tick");
  await eventually("the tick to move", async () => (await fact(page, "Tick")) > tick);

  // The page's own tick says when it first showed the row, so a slow browser is not held against the daemon.
  const shown = page.evaluate(
    () =>
      new Promise((resolve) => {
        const tick = () => [...document.querySelectorAll("dt")].find((term) => term.textContent === "Tick").nextElementSibling.textContent;
        const look = () => document.querySelector("td[data-label=Rule]") && resolve(tick());
        new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
      }),
  );
  await assert.rejects(daemon.send({ batch: { id: 9, family: "tracers", quads: [[0, 0, 0]] } }));
  const number = (text) => Number(text.replaceAll(",", ""));
  const late = number(await shown) - number(await page.textContent("td[data-label='First tick']"));
  assert.ok(late < 60, `${late} ticks`);
  assert.deepEqual(await page.locator("td[data-label=Rule], td[data-label=Producer]").allTextContents(), ["partial-primitive", "tracers"]);
  assert.deepEqual([requests.filter((request) => new URL(request).origin !== new URL(daemon.http).origin), errors], [[], []]);

  await daemon.stop();
  await page.getByText("Lost the daemon").waitFor();
  await serve(t, [], daemon);
  await page.getByText("No stage of this name is open").waitFor();
});

test("three causes of a missing effect each get their answer, and an operator disconnects the viewer", async (t) => {
  const daemon = await serve(t);
  const events = [{ spawn: { id: 2, effect: "fireflies", layer: 5 } }, { spawn: { id: 3, effect: "portal", position: [0, 0, 30] } }, { spawn: { effect: "firebal" } }];
  await assert.rejects(daemon.send(TORCH, ...events));
  const viewing = assert.rejects(emberline(["view", daemon.url, "--headless", "--size", "32x32", "--seconds", "100", "--look-at", "0,1,0", "--distance", "4", "--yaw", "0"]), /an operator disconnected/);
  const { page } = await newPage(t, browser, DESK);
  await page.goto(`${daemon.http}#viewers`);
  await page.getByRole("link", { name: "Why?" }).click();
  for (const [effect, cause] of Object.entries({ torch: "drawn", fireflies: "wrong-layer", portal: "outside-frustum", firebal: "refused" })) {
    await page.fill("[name=effect]", effect);
    await eventually(cause, async () => (await page.press("[name=effect]", "Enter"), (await page.getAttribute("#answer h2", "data-cause")) === cause));
  }
  assert.match(await page.textContent("#answer"), /did you mean "fireball"/);
  await page.getByRole("link", { name: "Viewers" }).click();
  page.on("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Disconnect" }).click();
  await viewing;
});

test("markup in names stays text, a phone needs no sideways scrolling, and an operator's buttons work", async (t) => {
  const daemon = await serve(t, ["--record", "matches", "--record-on-demand"]);
  const events = [{ spawn: { effect: MARKUP } }, { batch: { id: 9, family: MARKUP, quads: [[0, 0, 0]] } }];
  await assert.rejects(emberline(["send", daemon.url.replace("/main", `/${encodeURIComponent(MARKUP)}`), "-"], events.map((event) => JSON.stringify(event)).join("\n")));
  const { page, errors } = await newPage(t, browser, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const stage = new URLSearchParams({ stage: MARKUP });
  for (const place of ["overview", "tripwires", `why?${stage}&effect=${encodeURIComponent(MARKUP)}`, `stage?${stage}`]) {
    await page.goto(`${daemon.http}#${place}`);
    await page.locator("main td, #answer p").filter({ hasText: MARKUP }).first().waitFor();
    assert.deepEqual(await page.evaluate(() => [document.querySelectorAll("main img").length, document.documentElement.scrollWidth]), [0, 360], place);
  }
  await page.fill("[name=effect]", "torch");
  await page.press("[name=effect]", "Enter");
  await eventually("the test effect", async () => (await fact(page, "Sources")) > 0);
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
  const token = (await emberline(["token", "--state-dir", "state", "--role", "emit,operate,view", "--stage", "*"])).trim();
  await emberline(["send", `${daemon.url}&token=${token}`, "-"], JSON.stringify(TORCH));
  const { page } = await newPage(t, browser, DESK);
  await page.goto(`${daemon.http}#token=${token}`);
  await page.click("td[data-label=Stage] a");
  const link = page.getByRole("link", { name: "Open in a new tab" });
  assert.equal(await link.getAttribute("href"), "view?stage=main");

  const [tab] = await Promise.all([page.waitForEvent("popup"), link.click()]);
  await tab.waitForURL(/#token=/, { waitUntil: "commit" });
  const { roles, stage } = JSON.parse(Buffer.from(new URL(tab.url()).hash.split(".")[1], "base64url").toString());
  assert.deepEqual({ roles, stage }, { roles: ["view"], stage: "main" });
});
