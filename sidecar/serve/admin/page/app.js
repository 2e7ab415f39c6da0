// The frame: the token, the sections, and the banners about the stores.

import { audit } from "./audit.js";
import { explain } from "./explain.js";
import { lists, review } from "./lists.js";
import { overview } from "./overview.js";
import { call, change, clause, el, field, fill, notice, region } from "./ui.js";

const SECTIONS = {
  overview: ["Overview", overview],
  explain: ["Try a query", explain],
  lists: ["Lists", lists],
  review: ["Review", review],
  audit: ["Audit", audit],
};
const [main, nav, banners, signOut] = ["main", "nav", "#banners", "#sign-out"].map((each) =>
  document.querySelector(each),
);

/** The fragment holds the section and its parameters, as in #section=explain&text=... */
function show() {
  const params = new URLSearchParams(location.hash.slice(1));
  if (params.has("token")) {
    sessionStorage.token = params.get("token");
    params.delete("token");
    history.replaceState(null, "", `#${params}`);
  }
  if (!sessionStorage.token) return signIn();
  const current = Object.hasOwn(SECTIONS, params.get("section")) ? params.get("section") : "overview";
  const [title, draw] = SECTIONS[current];
  document.title = `${title} · didyoumean`;
  signOut.hidden = false;
  const link = ([name, [text]]) => el("a", { href: `#section=${name}`, "aria-current": name === current && "page" }, text);
  fill(nav, Object.entries(SECTIONS).map(link));
  fill(main, region(async () => draw(await status(), params)));
}

async function status() {
  const found = await call("GetStatus");
  const restore = async () => (await change("RestoreLists", {}, "Redis holds the lists again.")) && show();
  fill(
    banners,
    found.lists_problem &&
      notice(
        "warning",
        `The lists cannot be changed just now: ${clause(found.lists_problem)}.`,
        found.lists_problem.includes("restore") && el("button", { onclick: restore }, "Restore from this replica"),
      ),
    found.journal_problem && notice("warning", `The journal is not being written: ${clause(found.journal_problem)}.`),
  );
  return found;
}

function signIn(problem) {
  sessionStorage.removeItem("token");
  signOut.hidden = true;
  fill(nav);
  fill(banners);
  const input = el("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "current-password" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.token = input.value.trim();
    show();
  };
  fill(
    main,
    el(
      "form.card.sign-in",
      { onsubmit },
      el("h1", "Sign in"),
      el("p", "Enter the value of --token, or else the one in the file named token in the sidecar's data folder."),
      problem && notice("error", problem),
      field("Token", input),
      el("button.primary", "Sign in"),
    ),
  );
  input.focus();
}

signOut.onclick = () => signIn();
addEventListener("refused", () => signIn("The sidecar did not accept that token."));
addEventListener("hashchange", show);
show();
