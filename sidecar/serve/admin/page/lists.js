// The four lists and the review queue. The sidecar searches and pages, so their length costs the page nothing.

import { badge, call, card, change, date, el, empty, field, fill, heading, number } from "./ui.js";
import { pair, region, table } from "./ui.js";

const PAGE = 25;
const KINDS = {
  whitelist: { title: "Whitelist", about: "Terms that are never corrected.", term: "Term" },
  pinned: { title: "Pinned", about: "Verified corrections, which override the models.", term: "Query", to: "Correction" },
  blocked: { title: "Blocked", about: "Corrections that are never offered for a query.", term: "Query", to: "Correction" },
  "never-suggest": { title: "Never suggest", about: "Words that no suggestion may hold.", term: "Word" },
};

export function lists(_, params) {
  const kind = Object.hasOwn(KINDS, params.get("kind")) ? params.get("kind") : "whitelist";
  const editor = el("div");
  const log = region(async () => changes((await call("ListChanges")).changes));
  const refresh = () => [entries.page.load(), log.load()];
  const edit = (entry) => fill(editor, form(kind, entry, () => edit().querySelector("input").focus(), refresh));
  const entries = browser(
    { kind },
    empty("This list is empty", kind === "whitelist" ? "Add a term above, or run didyoumean whitelist harvest-code." : "Add an entry above."),
    [KINDS[kind].term, "Index", "Source", "Added.date", "Expires.date", "Actions.actions"],
    (entry) => [
      [pair(entry.term, entry.to), entry.note && el("p.hint", entry.note)],
      entry.scope || "All",
      entry.sources.join(", "),
      date(entry.added),
      entry.expires ? date(entry.expires) : "Never",
      [
        el("button", { "aria-label": `Edit ${entry.term}`, onclick: () => edit(entry).querySelector("input:not([readonly])").focus() }, "Edit"),
        action("remove", "Remove", "Removed", entry, refresh),
      ],
    ],
  );
  const link = ([name, { title }]) => el("a", { href: `#section=lists&kind=${name}`, "aria-current": name === kind && "page" }, title);
  return [
    heading("Lists", KINDS[kind].about, el("nav.segments", { "aria-label": "Lists" }, Object.entries(KINDS).map(link))),
    edit(),
    entries,
    el("details.card", el("summary", "Recent changes"), log),
  ];
}

export function review() {
  const refresh = () => entries.page.load();
  const entries = browser(
    { proposed: true },
    empty("Nothing to review", "didyoumean whitelist harvest-logs puts here what is frequent but unproven."),
    ["Proposal", "List", "Index", "Evidence", "Searches.number", "Actions.actions"],
    (entry) => [
      pair(entry.term, entry.to),
      badge("plain", KINDS[entry.kind].title),
      entry.scope || "All",
      entry.note,
      number(entry.count),
      [action("approve", "Approve", "Approved", entry, refresh), action("reject", "Reject", "Rejected", entry, refresh)],
    ],
  );
  return [heading("Review queue", "Proposals from the logs, busiest first. None has any effect until it is approved."), entries];
}

function action(name, label, done, entry, then) {
  const onclick = async () => (await change("ChangeEntries", { action: name, entries: [entry] }, `${done} ${entry.term}.`)) && then();
  return el("button", { onclick, "aria-label": `${label} ${entry.term}` }, label);
}

function browser(filter, nothing, columns, row) {
  let offset = 0, timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => turn(0), 200);
  };
  const search = el("input", { type: "search", maxlength: 256, oninput });
  const scope = el("input", { type: "search", maxlength: 256, placeholder: "Any", oninput });
  const turn = (to) => {
    offset = to;
    page.load();
  };
  const page = region(async function draw() {
    const start = offset;
    const request = { ...filter, search: search.value, scope: scope.value.trim() || null, offset, limit: PAGE };
    const { entries, total } = await call("ListEntries", request);
    const last = Math.floor(Math.max(total - 1, 0) / PAGE) * PAGE;
    if (!total) return request.search || request.scope ? empty("No match", "Try less text, or any index.") : nothing;
    if (start > last) return (offset = last), draw(); // the last page's last entry was removed
    const step = (label, to) => el("button", { disabled: to === start || to < 0 || to > last, "data-key": label, onclick: () => turn(to) }, label);
    return [
      table(columns, entries.map(row)),
      el(
        "div.pager",
        el("span.hint", { role: "status" }, `${number(start + 1)}–${number(start + entries.length)} of ${number(total)}`),
        last > 0 && [step("First", 0), step("Previous", start - PAGE), step("Next", start + PAGE), step("Last", last)],
      ),
    ];
  });
  return Object.assign(card("", el("div.row.filter", el("div.grow", field("Search", search)), field("Only for index", scope)), page), { page });
}

/** For a new entry, or for `entry`. What identifies an entry cannot be edited: that would make another. */
function form(kind, entry, close, saved) {
  const input = (name, more) => el("input", { name, value: entry?.[name], maxlength: 256, autocomplete: "off", ...more });
  const expiry = entry?.expires && date(entry.expires);
  const onsubmit = async (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    const expires = values.expires === expiry ? entry.expires : values.expires ? Date.parse(values.expires) / 1000 : null;
    const request = { action: "add", entries: [{ ...values, kind, expires }] };
    if (await change("ChangeEntries", request, `${entry ? "Saved" : "Added"} ${values.term}.`)) close(), saved();
  };
  const earliest = expiry ? null : date(Date.now() / 1000 + 86400);
  return el(
    "form.card.row",
    { onsubmit, "aria-label": entry ? "Edit an entry" : "Add an entry" },
    el("div.grow", field(KINDS[kind].term, input("term", { required: true, readonly: !!entry }))),
    KINDS[kind].to && el("div.grow", field(KINDS[kind].to, input("to", { required: true, readonly: !!entry && kind === "blocked" }))),
    field("Index", input("scope", { placeholder: "All", readonly: !!entry })),
    field("Expires (UTC)", input("expires", { type: "date", value: expiry || null, min: earliest })),
    field("Note", input("note", { maxlength: 1000 })),
    el("button.primary", entry ? "Save" : "Add"),
    entry && el("button", { type: "button", onclick: close }, "Cancel"),
  );
}

function changes(found) {
  if (!found.length) return empty("No changes yet", "Each change to any list is logged here.");
  const amounts = (each) => ["added", "removed", "proposed"].filter((key) => each[key]).map((key) => `${number(each[key])} ${key}`);
  return table(
    ["When (UTC).date", "By", "Change", "Entries"],
    found.map((each) => [
      new Date(1000 * each.time).toISOString().slice(0, 16).replace("T", " "),
      each.by,
      `${each.action}: ${amounts(each).join(", ")}`,
      each.examples.map((text) => el("p", text)),
    ]),
  );
}
