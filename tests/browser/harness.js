// Real daemons and a real browser, on loopback. The binary is the debug build, or $EMBERLINE.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const BINARY = process.env.EMBERLINE ?? fileURLToPath(new URL("../../target/debug/emberline", import.meta.url));
/** The longest that a test waits for anything. Only a broken build waits this long. */
const WAIT_MS_MAX = 120_000;
const POLL_MS = 50;
/** The flags that give Chromium a software GPU for both back ends. */
const SOFTWARE_GPU_FLAGS = [
  "--enable-unsafe-swiftshader",
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];
/** Two pixels are clearly unlike if a channel differs by more than this many of 255 levels. */
const UNLIKE_LEVELS = 16;

/** The working folder of every command. */
export const folder = mkdtempSync(join(tmpdir(), "emberline-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const commandOptions = { cwd: folder, env: { ...process.env, EMBERLINE_CACHE_DIR: join(folder, "cache") } };

/** Runs the program to its end, and returns what it printed. It rejects if the program fails. */
export async function emberline(args, input = "") {
  const running = promisify(execFile)(BINARY, args, { ...commandOptions, timeout: WAIT_MS_MAX });
  running.child.stdin.end(input);
  const { stdout } = await running;
  return stdout;
}

/** Sends events to a stage. It rejects if the daemon refuses any of them. */
export function sendEvents(url, events) {
  const lines = events.map((event) => JSON.stringify(event));
  return emberline(["send", url, "-"], lines.join("\n"));
}

/** Makes a token that the daemons of these tests accept. */
export async function mintToken(...flags) {
  const output = await emberline(["token", "--state-dir", "state", ...flags]);
  return output.trim();
}

/**
 * Starts a daemon that ends with the test, and returns its `url` and `http` addresses, with `stop` and `send`.
 * Its ports are free ones, unless it takes those of `predecessor`, a daemon that has stopped.
 */
export async function serve(test, flags = [], predecessor = undefined) {
  const listen = predecessor ? new URL(predecessor.url).host : "127.0.0.1:0";
  const http = predecessor ? new URL(predecessor.http).host : "127.0.0.1:0";
  const args = ["serve", "--listen", listen, "--http", http, "--state-dir", "state", "--json", ...flags];
  const child = spawn(BINARY, args, { ...commandOptions, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const stop = () => {
    child.kill();
    return exited;
  };
  test.after(stop);

  // A daemon prints one line of JSON when it is ready.
  const started = once(createInterface(child.stdout), "line").then(([line]) => JSON.parse(line));
  const failed = exited.then(([status]) => ({ status }));
  const ready = await Promise.race([started, failed]);
  if (!ready.url) throw new Error(`the daemon ended with status ${ready.status}`);
  return { ...ready, stop, send: (...events) => sendEvents(ready.url, events) };
}

/** Starts the Chromium that $CHROMIUM names, or else the one on the path. */
export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: SOFTWARE_GPU_FLAGS });
}

/** Opens a page that ends with the test, with growing lists of every address that it asks for and every error. */
export async function newPage(test, browser, settings = {}) {
  const context = await browser.newContext({ viewport: { width: 480, height: 270 }, ...settings });
  test.after(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(WAIT_MS_MAX);

  const requests = [];
  const errors = [];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(message.text());
  });
  return { page, requests, errors };
}

/** Checks that a page has asked no host but the daemon for anything. */
export function assertOnlyAskedDaemon(requests, daemon) {
  const { origin } = new URL(daemon.http);
  const foreign = requests.filter((request) => new URL(request).origin !== origin);
  assert.deepEqual(foreign, []);
}

/** Calls `poll` until it gives a truthy value, and returns that. In the end it throws, naming `what` it waited for. */
export async function eventually(what, poll) {
  const deadline = Date.now() + WAIT_MS_MAX;
  while (Date.now() < deadline) {
    const value = await poll();
    if (value) return value;
    await sleep(POLL_MS);
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Compares two PNG files. Gives a channel's mean difference in levels of 255, and the share of unlike pixels. */
export function difference(firstFile, secondFile) {
  const first = PNG.sync.read(firstFile).data;
  const second = PNG.sync.read(secondFile).data;
  if (first.length !== second.length) throw new Error("the pictures differ in size");

  const pixels = first.length / 4;
  let totalLevels = 0;
  let unlikePixels = 0;
  for (let offset = 0; offset < first.length; offset += 4) {
    const [red, green, blue] = [0, 1, 2].map((channel) => Math.abs(first[offset + channel] - second[offset + channel]));
    totalLevels += (red + green + blue) / 3;
    if (Math.max(red, green, blue) > UNLIKE_LEVELS) unlikePixels += 1;
  }
  return { meanLevels: totalLevels / pixels, unlikeShare: unlikePixels / pixels };
}
