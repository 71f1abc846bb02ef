// Lets the Python tests use Chromium. Each line of standard input is a request as JSON, and gets one line in answer.

import { createInterface } from "node:readline";

import { launch } from "../../browser/harness.js";

/** Chromium says this of a software GPU whenever a picture is read back. */
const HARMLESS_WARNING = /GPU stall due to ReadPixels/;

const browser = await launch();
let page;
let complaints = [];

const requests = {
  /** Opens a game in a context of its own, in place of the last. */
  async open(url) {
    await page?.context().close();
    page = await browser.newPage({ viewport: { width: 480, height: 270 } });
    complaints = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => {
      const isComplaint = ["error", "warning"].includes(message.type()) && !HARMLESS_WARNING.test(message.text());
      if (isComplaint) complaints.push(message.text());
    });
    await page.goto(url);
  },
  async close() {
    await page?.context().close();
    page = undefined;
  },
  click: () => page.mouse.click(1, 1),
  screenshot: (path) => page.screenshot({ path }).then(() => path),
  complaints: () => complaints,
  /** Calls a method of the game, and also gives the CPU time that the page's main thread has used meanwhile. */
  async timed(method, ...parameters) {
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const threadSeconds = async () => {
      const { metrics } = await session.send("Performance.getMetrics");
      return metrics.find(({ name }) => name === "ThreadTime").value;
    };
    const before = await threadSeconds();
    const result = await requests.game(method, ...parameters);
    return { result, cpuSeconds: (await threadSeconds()) - before };
  },
  /** Calls a method of the page's game. */
  async game(method, ...parameters) {
    await page.waitForFunction(() => globalThis.game !== undefined);
    return page.evaluate(([method, parameters]) => globalThis.game[method](...parameters), [method, parameters]);
  },
};

for await (const line of createInterface(process.stdin)) {
  const [name, ...parameters] = JSON.parse(line);
  const answer = await Promise.resolve(requests[name](...parameters)).then(
    (value) => ({ value: value ?? null }),
    (error) => ({ error: [error.message, ...complaints].join("\n") }),
  );
  console.log(JSON.stringify(answer));
}
await browser.close();
