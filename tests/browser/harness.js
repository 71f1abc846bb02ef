// Real daemons and a real browser, on loopback. The binary is the debug build, or $EMBERLINE.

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
/** Only a broken build waits this long. */
const PATIENCE_MS = 120_000;
/** A software GPU for both back ends. */
const GRAPHICS = ["--enable-unsafe-swiftshader", "--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];

/** The working folder of every command. */
export const folder = mkdtempSync(join(tmpdir(), "emberline-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const options = { cwd: folder, env: { ...process.env, EMBERLINE_CACHE_DIR: join(folder, "cache") } };

export async function emberline(args, input = "") {
  const running = promisify(execFile)(BINARY, args, { ...options, timeout: PATIENCE_MS });
  running.child.stdin.end(input);
  return (await running).stdout;
}

/** Starts a daemon that ends with the test. Ports are free ones, unless `at` names those of an earlier daemon. */
export async function serve(test, more = [], at = undefined) {
  const [listen, http] = at ? [at.url, at.http].map((url) => new URL(url).host) : ["127.0.0.1:0", "127.0.0.1:0"];
  const args = ["serve", "--listen", listen, "--http", http, "--state-dir", "state", "--json", ...more];
  const child = spawn(BINARY, args, { ...options, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const stop = () => (child.kill(), exited);
  test.after(stop);
  const failed = exited.then(([status]) => [JSON.stringify({ status })]);
  const ready = JSON.parse((await Promise.race([once(createInterface(child.stdout), "line"), failed]))[0]);
  if (!ready.url) throw new Error(`the daemon ended with status ${ready.status}`);
  const send = (...events) => emberline(["send", ready.url, "-"], events.map((event) => JSON.stringify(event)).join("\n"));
  return { ...ready, stop, send };
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: GRAPHICS });
}

/** A page that ends with the test, with every address that it asks for and every error that it has. */
export async function newPage(test, browser, settings = {}) {
  const context = await browser.newContext({ viewport: { width: 480, height: 270 }, ...settings });
  test.after(() => context.close());
  const [page, requests, errors] = [await context.newPage(), [], []];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  return { page, requests, errors };
}

/** Asks again and again until there is an answer. */
export async function eventually(what, ask) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Of two PNG files: the mean difference of a channel, in 255ths, and the share of pixels that differ by over 16. */
export function difference(first, second) {
  const [a, b] = [first, second].map((file) => PNG.sync.read(file).data);
  if (a.length !== b.length) throw new Error("the pictures differ in size");
  let [sum, far] = [0, 0];
  for (let at = 0; at < a.length; at += 4) {
    const gaps = [0, 1, 2].map((channel) => Math.abs(a[at + channel] - b[at + channel]));
    sum += (gaps[0] + gaps[1] + gaps[2]) / 3;
    far += Number(Math.max(...gaps) > 16);
  }
  return { mean: sum / (a.length / 4), far: far / (a.length / 4) };
}
