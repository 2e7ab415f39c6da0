// The four lists: search them, and add, edit, remove or put back an entry.

import { call, change, say } from "./api.js";
import { anywhereField, changeEntries, entryButton, expiryField, expiryOf, identity, indexFields } from "./entries.js";
import { KINDS, named, place, scopeOf } from "./entries.js";
import { date, lastDay } from "./format.js";
import { draft, drafted, params, saveDraft, valuesOf } from "./memory.js";
import { paged, searchBox } from "./paged.js";
import { action, badge, el, empty, field, fill, heading, hint, notice, pair, select, table } from "./ui.js";
import { upload } from "./upload.js";

const STATES = { "": "In force", removed: "Removed", rejected: "Rejected", expired: "Expired" };

export function lists({ indices }) {
  const kind = Object.hasOwn(KINDS, params().get("kind")) ? params().get("kind") : "whitelist";
  const editor = el("div");
  const reload = () => list.reload();
  const addMany = (pasted) => upload(kind, indices, reload, pasted);

  /** With no entry, the form adds one. The entry is kept as it was read, so that a later save can tell a conflict. */
  function edit(entry) {
    saveDraft(`editing ${kind}`, entry);
    return fill(editor, entry ? editForm(entry, edit, reload) : addForm(kind, indices, reload, addMany));
  }
  function startEditing(entry) {
    saveDraft(`edit ${kind}`, null);
    edit(entry).querySelector("input:not([readonly])").focus();
  }

  const list = paged({
    controls: [
      searchBox(),
      scopeFilter(indices),
      field("Show", select(Object.entries(STATES), "", { name: "state" })),
      el(
        "div.controls.end",
        el("button", { type: "button", onclick: () => addMany() }, "Paste or import…"),
        action("button", {}, "Export", () => download(kind, list.chosen())),
      ),
    ],
    async load({ search, scope, state }, page) {
      const request = { kind, search, scope: scope || null, shared: true, state, ...page };
      const { entries, total } = await call("ListEntries", request);
      return [entries.map((entry) => row(entry, state, startEditing, reload)), total];
    },
    draw: (rows) =>
      table([KINDS[kind].term, "Index", "Source", "Added.date", "Expires after.date", "Actions.actions"], rows),
    nothing: ({ state, scope }) =>
      state || scope
        ? empty("None here", state ? `No entry is ${state}.` : `No entry holds for ${scope}.`)
        : empty("This list is empty", "Add an entry above, or paste a column of them."),
  });
  const tab = ([name, { title }]) =>
    el("a", { href: `#section=lists&kind=${name}`, "aria-current": name === kind && "page" }, title);
  return [
    heading("Lists", KINDS[kind].about, el("nav.segments", { "aria-label": "Lists" }, Object.entries(KINDS).map(tab))),
    edit(draft(`editing ${kind}`)),
    list.node,
  ];
}

/** It takes any name, since an entry may be for an alias. */
export const scopeFilter = (indices) => [
  field("Holds for", el("input", { name: "scope", list: "indices", maxlength: 256, placeholder: "Any index" })),
  el(
    "datalist",
    { id: "indices" },
    indices.map((value) => el("option", { value })),
  ),
];

function row(entry, state, edit, reload) {
  const button = (label, name, done) =>
    entryButton(label, { "aria-label": `${label} ${entry.term}` }, name, identity(entry), done, reload);
  const editing = el("button", { "aria-label": `Edit ${entry.term}`, onclick: () => edit(entry) }, "Edit");
  const whither = state === "rejected" ? "in the review queue" : "in force";
  return [
    [
      pair(entry.term, entry.to),
      entry.anywhere && [" ", badge("plain", "anywhere")],
      entry.held_back && [" ", badge("warn", "held back")],
      entry.note && hint(entry.note),
    ],
    entry.scope || "All",
    entry.sources.join(", "),
    date(entry.added),
    entry.expires ? lastDay(entry.expires) : "Never",
    state
      ? button("Put back", "put back", `${named(entry)} is ${whither} again.`)
      : [editing, button("Remove", "remove", `Removed ${named(entry)}.`)],
  ];
}

const input = (name, more) => el("input", { name, autocomplete: "off", ...more });

function addForm(kind, indices, reload, addMany) {
  const saving = new Set();
  async function onsubmit(event) {
    event.preventDefault();
    const values = valuesOf(form);
    const { term, to, note, anywhere } = values;
    const entry = { kind, term, to, note, anywhere, scope: scopeOf(values), expires: expiryOf(values) };
    if (saving.has(named(entry))) return;
    saving.add(named(entry));
    form.elements.term.select(); // The next term can be typed over it while this one is being saved.
    async function make() {
      const reply = await changeEntries("create", [entry]);
      clearUnchanged(form, values);
      return reply;
    }
    await change(make, `Added ${named(entry)} for ${place(entry.scope)}.`, reload);
    saving.delete(named(entry));
  }
  function onpaste(event) {
    const text = event.clipboardData.getData("text");
    if (!/[\t\r\n]/.test(text.trim())) return;
    event.preventDefault();
    addMany({ ...valuesOf(form), text });
  }
  const form = el(
    "form.card.row",
    { onsubmit, "aria-label": "Add an entry" },
    el("div.grow", field(KINDS[kind].term, input("term", { required: true, onpaste }))),
    KINDS[kind].to && el("div.grow", field(KINDS[kind].to, input("to", { required: true }))),
    indexFields(indices),
    expiryField(),
    field("Note", input("note")),
    el("button.primary", "Add"),
    kind === "pinned" && anywhereField(false),
  );
  return drafted(`add ${kind}`, form);
}

function clearUnchanged(form, sent) {
  for (const name of ["term", "to", "note", "expires"]) {
    if (name in sent && form.elements[name].value === sent[name]) form.elements[name].value = "";
  }
  form.dispatchEvent(new Event("input"));
}

/** What identifies an entry cannot be edited: that would make another. */
function editForm(entry, edit, reload) {
  const { kind } = entry;
  const expiry = entry.expires && lastDay(entry.expires);
  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    const values = valuesOf(form);
    const { to, note, anywhere } = values;
    const expires = values.expires === expiry ? entry.expires : expiryOf(values);
    async function make() {
      const reply = await changeEntries("edit", [
        { ...identity(entry), to, note, anywhere, expires, changed: entry.changed },
      ]);
      if (form.isConnected) edit(null);
      else if (draft(`editing ${kind}`)?.changed === entry.changed) saveDraft(`editing ${kind}`, null);
      return reply;
    }
    form.ariaBusy = "true";
    await change(make, `Saved ${entry.term}.`, reload);
    form.ariaBusy = null;
  }
  const form = el(
    "form.card.row",
    { onsubmit, "aria-label": "Edit an entry" },
    el("div.grow", field(KINDS[kind].term, input(null, { value: entry.term, readonly: true }))),
    KINDS[kind].to &&
      el(
        "div.grow",
        field(KINDS[kind].to, input("to", { value: entry.to, required: true, readonly: kind === "blocked" })),
      ),
    field("Index", input(null, { value: place(entry.scope), readonly: true })),
    expiryField(expiry),
    field("Note", input("note", { value: entry.note })),
    el("button.primary", "Save"),
    el("button", { type: "button", onclick: () => edit(null) }, "Cancel"),
    kind === "pinned" && anywhereField(entry.anywhere),
  );
  return drafted(`edit ${kind}`, form);
}

async function download(kind, { scope, state }) {
  try {
    const { csv } = await call("ExportEntries", { kind, scope: scope || null, shared: true, everything: !!state });
    const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
    el("a", { href, download: `${kind}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    say(notice("error", `Could not export: ${error.message}.`), 8000);
  }
}
