// Shows the page that the address names, and keeps it fed.

import { Refusal, ask, follow, isSignedIn, signIn, withViewToken } from "./api.js";
import { tell } from "./dom.js";
import { overviewPage } from "./overview.js";
import { recordingsPage } from "./recordings.js";
import { stagePage } from "./stage.js";
import { tripwiresPage } from "./tripwires.js";
import { viewersPage } from "./viewers.js";
import { whyPage } from "./why.js";

const PAGES = new Map(Object.entries({ overview: overviewPage, stage: stagePage, viewers: viewersPage, tripwires: tripwiresPage, why: whyPage, recordings: recordingsPage }));
const RETRY_MS = 1000;

const [main, status, signInForm] = ["main", "#link", "#sign-in"].map((selector) => /** @type {HTMLElement} */ (document.querySelector(selector)));
let feeding = new AbortController();
/** @type {Page} */
let page;

/** @param {string} text @param {boolean} isLost */
function setStatus(text, isLost) {
  if (status.textContent !== text) status.textContent = text;
  document.body.classList.toggle("lost", isLost);
}

/** A hidden tab lets its stream go, since a browser gives a site only six connections. */
async function feed() {
  feeding.abort();
  const { signal } = (feeding = new AbortController());
  const fed = page;
  while (!signal.aborted && !document.hidden) {
    try {
      await fed.prepare?.();
      await follow(fed.live, signal, (update) => {
        signInForm.hidden = true;
        setStatus("Live", false);
        fed.update?.(update);
      });
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refusal && [401, 403].includes(error.status)) {
        signInForm.hidden = false;
        return setStatus(error.message, true);
      }
      setStatus(error instanceof Refusal ? error.message : "Lost the daemon. These figures are old; trying again…", true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

function open() {
  if (location.hash.startsWith("#token=")) {
    signIn(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#overview");
  }
  const [name, ...wanted] = location.hash.slice(1).split("?");
  page = (PAGES.get(name) ?? overviewPage)(new URLSearchParams(wanted.join("?")));
  document.title = `${page.title} – Emberline`;
  main.replaceChildren(...page.content);
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name || "overview"}` ? "page" : null;
  }
  feed();
}

main.addEventListener("click", ({ target }) => {
  const { path, method, done, confirm } = target instanceof HTMLButtonElement ? target.dataset : /** @type {DOMStringMap} */ ({});
  if (path && (!confirm || window.confirm(confirm))) tell(ask(path, method), done ?? "");
});
/** Follows a link to a picture. The tab opens before its token comes, since a browser allows that only during the click. @param {MouseEvent} event */
function openPicture(event) {
  const link = event.target instanceof Element && event.target.closest('a[href^="view?"]');
  if (!(link instanceof HTMLAnchorElement) || !isSignedIn() || event.button > 1) return;
  event.preventDefault();
  const tab = window.open();
  // A new tab starts with a copy of this one's storage, and so of the operator's token.
  tab?.sessionStorage.clear();
  const opening = withViewToken(link.href).then((address) => tab?.location.replace(address));
  opening.catch(() => tab?.close());
  tell(opening, "");
}

main.addEventListener("click", openPicture);
main.addEventListener("auxclick", openPicture);
signInForm.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(signInForm.querySelector("input")?.value ?? "");
  open();
});
addEventListener("hashchange", () => {
  open();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", feed);
open();
