// List entries wherever they are met: their names, their fields, and the buttons that add or lift one.

import { change, write } from "./api.js";
import { date, endOf, now } from "./format.js";
import { drafted, saveDraft, valuesOf } from "./memory.js";
import { action, checkbox, dialog, el, field, fill, notice, select } from "./ui.js";

export const KINDS = {
  whitelist: { title: "Whitelist", about: "Terms that are never corrected.", term: "Term" },
  pinned: {
    title: "Pinned",
    about: "Verified corrections, which override the ranker.",
    term: "Query",
    to: "Correction",
  },
  blocked: {
    title: "Blocked",
    about: "Corrections that are never offered for a query.",
    term: "Query",
    to: "Correction",
  },
  "never-suggest": { title: "Never suggest", about: "Words that no suggestion may hold.", term: "Word" },
};
const LIFTING = { whitelist: "Unlist", pinned: "Unpin", blocked: "Unblock", "never-suggest": "Allow" };
const ANOTHER = " another"; // No index has a space in its name.

export const named = ({ term, to }) => (to ? `${term} → ${to}` : term);
export const place = (scope) => scope || "all indices";
export const identity = ({ kind, scope, term, to }) => ({ kind, scope, term, to });

export const changeEntries = (name, entries) => write("ChangeEntries", { action: name, entries });

export const entryButton = (label, attributes, name, entry, done, then) =>
  action("button", attributes, label, () => change(() => changeEntries(name, [entry]), done, then));

/** It takes an entry off its list. */
export function liftButton(entry, then) {
  const label = `${LIFTING[entry.kind]}${entry.to ? "" : ` ${entry.term}`} for ${place(entry.scope)}`;
  return entryButton(label, {}, "remove", identity(entry), `Removed ${named(entry)} for ${place(entry.scope)}.`, then);
}

/** A choice of the known indices. The box for any other name, such as an alias, shows once that is chosen. */
export function indexFields(indices, value = "", all = "All indices") {
  const options = [...new Set([...indices, value])].filter(Boolean).map((name) => [name, name]);
  return [
    field("Index", select([["", all], ...options, [ANOTHER, "Another name…"]], value, { name: "scope" })),
    el("div.another", field("Alias or pattern", el("input", { name: "alias", autocomplete: "off" }))),
  ];
}
export const scopeOf = ({ scope, alias }) => (scope === ANOTHER ? alias.trim() : scope);

export const expiryField = (value) =>
  field(
    "Expires after (UTC)",
    el("input", { name: "expires", type: "date", value, min: date(now()), max: "4999-12-31" }),
  );
export const expiryOf = ({ expires }) => (expires ? endOf(expires) : null);

export const anywhereField = (checked) => checkbox("Also inside longer queries", { name: "anywhere", checked });

/** It asks for the fix of a query, which need not be any candidate. */
export function pinButton(term, scope, indices, then) {
  function onclick() {
    const [key, problem] = [`pin ${term}`, el("div")];
    async function onsubmit(event) {
      event.preventDefault();
      const values = valuesOf(form);
      const entry = { kind: "pinned", term, to: values.to, scope: scopeOf(values), anywhere: values.anywhere };
      const done = `Pinned ${named(entry)} for ${place(entry.scope)}.`;
      async function make() {
        const reply = await changeEntries("create", [entry]);
        saveDraft(key, null);
        box.close();
        return reply;
      }
      await change(make, done, then, (text) => fill(problem, notice("error", text)));
    }
    const form = el(
      "form.stack",
      { onsubmit },
      field("Correction", el("input", { name: "to", required: true, autocomplete: "off" })),
      indexFields(indices, scope),
      anywhereField(false),
      problem,
      el(
        "div.row",
        el("button.primary", "Pin"),
        el("button", { type: "button", onclick: () => box.close() }, "Cancel"),
      ),
    );
    const box = dialog(`Pin a fix for “${term}”`, drafted(key, form));
  }
  return el("button", { onclick, "aria-label": `Pin a fix for ${term}`, "data-key": `pin ${term}` }, "Pin a fix…");
}
