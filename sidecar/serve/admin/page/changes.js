// The change log: who changed what, from what to what, and a button to take it back.

import { call, undo } from "./api.js";
import { KINDS, place } from "./entries.js";
import { lastDay, moment, number } from "./format.js";
import { paged, searchBox } from "./paged.js";
import { action, badge, el, empty, heading, hint, pair, table } from "./ui.js";

const VERBS = ["added", "changed", "removed", "proposed"];
const SHOWN_AT_FIRST = 3;

export function changes() {
  const log = paged({
    controls: searchBox("Search by name, action, term or note"),
    async load({ search }, page) {
      const found = await call("ListChanges", { search, ...page });
      return [found.changes, found.total];
    },
    draw: (lines) =>
      table(
        ["When (UTC).date", "By.short", "Change.short", "Entries", "Actions.actions"],
        lines.map((line) => row(line, log.reload)),
      ),
    nothing: () => empty("No changes yet", "Each change to a list or to an index's tuning is logged here."),
  });
  return [heading("Changes", "The last 10,000, from this page, the API and the commands."), log.node];
}

/** An entry's old and new values. */
export function details(fields) {
  const shown = (field, value) =>
    field === "expires" && value.endsWith("T00:00:00Z") ? `after ${lastDay(Date.parse(value) / 1000)}` : value;
  return fields.map(({ field, old, new: value }) =>
    hint(`${field}: `, old && [el("del", shown(field, old)), " → "], value ? el("ins", shown(field, value)) : "none"),
  );
}

function row(line, reload) {
  const amounts = VERBS.filter((verb) => line[verb]).map((verb) => `${number(line[verb])} ${verb}`);
  return [
    moment(line.time),
    line.by,
    [el("p", line.action), hint(amounts.join(", "))],
    entries(line),
    line.undone
      ? badge("plain", "Undone")
      : line.undoable && action("button", {}, "Undo", () => undo([line.id], reload)),
  ];
}

function entries(line) {
  const entry = (each) =>
    el(
      "div",
      el("p", pair(each.term, each.to), el("span.hint", ` ${KINDS[each.kind].title}, ${place(each.scope)}`)),
      details(each.fields.filter(({ field, old, new: value }) => field !== "state" || (old && value))),
    );
  const known = line.entries.length ? line.entries.map(entry) : line.examples.map((text) => el("p", text));
  if (!known.length) return hint("What is in force stayed the same.");
  const total = VERBS.reduce((sum, verb) => sum + line[verb], 0);
  return [
    line.matches.map((text) => el("p", el("mark", text))),
    known.slice(0, SHOWN_AT_FIRST),
    known.length > SHOWN_AT_FIRST &&
      el(
        "details",
        el("summary.hint", `and ${number(total - SHOWN_AT_FIRST)} more`),
        known.slice(SHOWN_AT_FIRST),
        total > known.length && hint("Search for a term to see whether it was among the rest."),
      ),
  ];
}
