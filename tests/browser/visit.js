// Opens a link to the viewer as a phone would, and prints its summary once it draws particles, or else why it cannot.
// Usage: node visit.js LINK [SCREENSHOT]

import { eventually, launch } from "./harness.js";

const [link, screenshot] = process.argv.slice(2);
const browser = await launch();
try {
  const phone = { viewport: { width: 270, height: 480 }, isMobile: true, hasTouch: true };
  // The tests' HTTPS certificate is self-signed.
  const page = await browser.newPage({ ...phone, ignoreHTTPSErrors: true });
  await page.goto(link);
  const outcome = await eventually("particles, or a refusal", () =>
    page.evaluate(() => {
      const summary = globalThis.emberline?.summary();
      const { state } = document.body.dataset;
      if (state === "playing" && summary.particles > 0) return { ...summary, isSecureContext };
      return state === "failed" && { failure: document.body.innerText };
    }),
  );
  if (screenshot) await page.screenshot({ path: screenshot });
  console.log(JSON.stringify(outcome));
} finally {
  await browser.close();
}
