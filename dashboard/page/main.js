// Shows the page that the address names, and keeps its live stream going.

import { Refusal, ask, follow, isSignedIn, signIn, withViewToken } from "./api.js";
import { toastOutcome } from "./dom.js";
import { overviewPage } from "./overview.js";
import { recordingsPage } from "./recordings.js";
import { stagePage } from "./stage.js";
import { tripwiresPage } from "./tripwires.js";
import { viewersPage } from "./viewers.js";
import { whyPage } from "./why.js";

const PAGES = new Map([
  ["overview", overviewPage],
  ["stage", stagePage],
  ["viewers", viewersPage],
  ["tripwires", tripwiresPage],
  ["why", whyPage],
  ["recordings", recordingsPage],
]);
const RETRY_MS = 1000;
const TOKEN_PREFIX = "#token=";
/** The HTTP statuses that ask for another token. */
const DENIED_STATUSES = [401, 403];
const MIDDLE_BUTTON = 1;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const statusLine = /** @type {HTMLElement} */ (document.querySelector("#link"));
const signInForm = /** @type {HTMLElement} */ (document.querySelector("#sign-in"));

/** @type {Page} */
let currentPage;
let currentStream = new AbortController();

/**
 * @param {string} text
 * @param {boolean} isLost
 */
function setStatus(text, isLost) {
  // The line is a live region, so it changes only when there is something new to announce.
  if (statusLine.textContent !== text) statusLine.textContent = text;
  document.body.classList.toggle("lost", isLost);
}

/** Starts the current page's stream afresh. A hidden tab has none, as a browser gives a site six connections. */
async function restartStream() {
  currentStream.abort();
  currentStream = new AbortController();
  const signal = currentStream.signal;
  const page = currentPage;
  while (!signal.aborted && !document.hidden) {
    try {
      await page.prepare?.();
      await follow(page.live, signal, (update) => {
        signInForm.hidden = true;
        setStatus("Live", false);
        page.update?.(update);
      });
    } catch (error) {
      if (signal.aborted) return;
      const isRefusal = error instanceof Refusal;
      setStatus(isRefusal ? error.message : "Lost the daemon. These figures are old; trying again…", true);
      if (isRefusal && DENIED_STATUSES.includes(error.status)) {
        signInForm.hidden = false;
        return;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** Shows the page that the address names, as `#NAME?PARAMETERS`. */
function openPage() {
  if (location.hash.startsWith(TOKEN_PREFIX)) {
    signIn(location.hash.slice(TOKEN_PREFIX.length));
    // Replacing the address keeps the token out of the tab's history.
    history.replaceState(null, "", "#overview");
  }
  const [name, ...queryParts] = location.hash.slice(1).split("?");
  const makePage = PAGES.get(name) ?? overviewPage;
  currentPage = makePage(new URLSearchParams(queryParts.join("?")));
  document.title = `${currentPage.title} – Emberline`;
  main.replaceChildren(...currentPage.content);
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name || "overview"}` ? "page" : null;
  }
  restartStream();
}

/**
 * Makes the request of a button from `action` in dom.js.
 * @param {MouseEvent} event
 */
function runAction({ target }) {
  if (!(target instanceof HTMLButtonElement)) return;
  const { path, method, done, confirm } = target.dataset;
  if (!path) return;
  if (confirm && !window.confirm(confirm)) return;
  toastOutcome(ask(path, method), done ?? "");
}

/**
 * Follows a link to a picture, with a token of its own.
 * @param {MouseEvent} event
 */
function openPicture(event) {
  const link = event.target instanceof Element && event.target.closest('a[href^="view?"]');
  if (!(link instanceof HTMLAnchorElement) || !isSignedIn() || event.button > MIDDLE_BUTTON) return;
  event.preventDefault();
  // The tab opens before its token comes, since a browser allows that only during the click.
  const tab = window.open();
  // A new tab starts with a copy of this one's storage, and so of the operator's token.
  tab?.sessionStorage.clear();
  const opening = withViewToken(link.href).then((address) => tab?.location.replace(address));
  opening.catch(() => tab?.close());
  toastOutcome(opening, "");
}

main.addEventListener("click", runAction);
main.addEventListener("click", openPicture);
main.addEventListener("auxclick", openPicture);
signInForm.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(signInForm.querySelector("input")?.value ?? "");
  openPage();
});
addEventListener("hashchange", () => {
  openPage();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", restartStream);
openPage();
