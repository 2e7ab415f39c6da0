// The frame: the token, the admin's name, the sections, and the status that they and the banners share.

import { call, say } from "./api.js";
import { audit } from "./audit.js";
import { changes } from "./changes.js";
import { explain } from "./explain.js";
import { banners, health } from "./health.js";
import { lists } from "./lists.js";
import { params, remember } from "./memory.js";
import { overview } from "./overview.js";
import { review } from "./review.js";
import { sample } from "./sample.js";
import { el, field, fill, notice, region } from "./ui.js";

const SECTIONS = {
  overview: ["Overview", overview],
  health: ["Health", health],
  explain: ["Try a query", explain],
  lists: ["Lists", lists],
  review: ["Review", review],
  audit: ["Audit", audit],
  changes: ["Changes", changes],
};
const IN_THE_DEMO = { search: ["Search", sample], ...SECTIONS };
const POLL_MS = 10_000;

const [main, nav, bannerArea, account, name] = ["main", "nav", "#banners", "#account", "#name"].map((each) =>
  document.querySelector(each),
);
let status = null;
let visit = new AbortController(); // It is aborted when the section is left, which ends the section's listeners.

function leave() {
  visit.abort();
  visit = new AbortController();
  say();
}

function show() {
  leave();
  if (params().has("token")) {
    sessionStorage.token = params().get("token");
    remember({ token: "" });
  }
  if (!sessionStorage.token) return signIn();
  account.hidden = false;
  name.value = localStorage.by ?? "";
  const { signal } = visit;
  const watch = (draw) => addEventListener("status", () => draw(status), { signal });
  const section = region(async () => {
    if (status) refresh();
    else status = await fetchStatus();
    return !signal.aborted && open()(status, { signal, watch, refresh });
  });
  fill(main, section);
}

/** Mark the section that the address names, and give the function that draws it. */
function open() {
  const sections = status.examples.length ? IN_THE_DEMO : SECTIONS;
  const asked = params().get("section");
  const current = Object.hasOwn(sections, asked) ? asked : Object.keys(sections)[0];
  const tab = ([key, [text]]) => el("a", { href: `#section=${key}`, "aria-current": key === current && "page" }, text);
  fill(nav, Object.entries(sections).map(tab));
  document.title = `${sections[current][0]} · didyoumean`;
  return sections[current][1];
}

async function fetchStatus() {
  const found = await call("GetStatus");
  showBanners(banners(found, refresh));
  return found;
}

async function refresh() {
  try {
    status = await fetchStatus();
    dispatchEvent(new Event("status"));
  } catch (error) {
    showBanners(notice("error", `What is shown may be out of date: ${error.message}.`));
  }
}

/** Only if they differ, or a screen reader would read them out at every poll. */
function showBanners(content) {
  const next = el("div", [sessionStorage.token && content]);
  if (next.textContent !== bannerArea.textContent) fill(bannerArea, [...next.children]);
}

function signIn(problem) {
  leave();
  sessionStorage.removeItem("token");
  status = null;
  account.hidden = true;
  fill(nav);
  fill(bannerArea);
  const token = el("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
  });
  const who = el("input", { value: localStorage.by, maxlength: 100, autocomplete: "name" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.token = token.value.trim();
    localStorage.by = who.value;
    show();
  };
  fill(
    main,
    el(
      "form.card.stack.sign-in",
      { onsubmit },
      el("h1", "Sign in"),
      el("p", "Enter the value of --token, or else the one in the file named token in the sidecar's data folder."),
      problem && notice("error", problem),
      field("Token", token),
      field("Name, for the change log", who),
      el("button.primary", "Sign in"),
    ),
  );
  token.focus();
}

name.oninput = () => (localStorage.by = name.value);
document.querySelector("#sign-out").onclick = () => (sessionStorage.clear(), signIn());
addEventListener("refused", () => sessionStorage.token && signIn("The sidecar did not accept that token."));
addEventListener("hashchange", show);
setInterval(() => status && !document.hidden && refresh(), POLL_MS);
show();
