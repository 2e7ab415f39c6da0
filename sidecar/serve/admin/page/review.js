// The review queue: one at a time, those that are ticked, or all that match.

import { call, change } from "./api.js";
import { changeEntries, entryButton, identity, KINDS, named } from "./entries.js";
import { counted, number } from "./format.js";
import { scopeFilter } from "./lists.js";
import { paged, searchBox } from "./paged.js";
import { action, badge, checkbox, el, empty, field, heading, hint, pair, refill, select, table } from "./ui.js";

const BATCH = 1000;
const VERDICTS = [
  { name: "approve", label: "Approve", done: "Approved" },
  { name: "reject", label: "Reject", done: "Rejected" },
];
const SORTS = { "": "All", whitelist: "Whitelist terms", pinned: "Pins", blocked: "Held-back pairs" };

const keyOf = (entry) => JSON.stringify(identity(entry));
const proposals = ({ search, scope, sort }, page) =>
  call("ListEntries", { proposed: true, kind: sort, search, scope: scope || null, shared: true, ...page });

export function review({ indices }) {
  const ticked = new Set(); // It holds keys, and lasts from page to page.

  async function tickAll() {
    const filter = queue.chosen();
    for (let offset = 0, more = true; more; offset += BATCH) {
      const { entries, total } = await proposals(filter, { offset, limit: BATCH });
      for (const entry of entries) ticked.add(keyOf(entry));
      more = offset + BATCH < total;
    }
    return [];
  }

  function decideTicked({ name, done }) {
    const keys = [...ticked];
    async function make() {
      const replies = [];
      for (let start = 0; start < keys.length; start += BATCH) {
        const part = keys.slice(start, start + BATCH);
        try {
          replies.push(
            await changeEntries(
              name,
              part.map((key) => JSON.parse(key)),
            ),
          );
        } catch (error) {
          throw start ? new Error(`only the first ${number(start)} are done, as ${error.message}`) : error;
        }
        for (const key of part) ticked.delete(key);
      }
      return replies;
    }
    return change(make, `${done} ${counted(keys.length, "proposal")}.`, queue.reload);
  }

  function draw(entries, total) {
    const node = el("div");
    const tick = (some) => (event) => {
      for (const entry of some) ticked[event.target.checked ? "add" : "delete"](keyOf(entry));
      redraw();
    };
    const box = (some, attributes) => ({
      checked: some.every((each) => ticked.has(keyOf(each))),
      onchange: tick(some),
      ...attributes,
    });
    const redraw = () =>
      refill(
        node,
        el(
          "div.bulk",
          checkbox("This page", box(entries, { "data-key": "page" })),
          total > entries.length &&
            action("button", {}, `Select all ${number(total)}`, () => change(tickAll, "", redraw)),
          ticked.size > 0 && el("button", { onclick: () => (ticked.clear(), redraw()) }, "Clear"),
          el("span.hint", { role: "status" }, `${number(ticked.size)} selected`),
          VERDICTS.map((verdict) =>
            action("button", { disabled: !ticked.size }, `${verdict.label} selected`, () => decideTicked(verdict)),
          ),
        ),
        table(
          ["Proposal", "List", "Index", "Evidence", "Count.number", "Actions.actions"],
          entries.map((entry) => [
            checkbox(el("span", pair(entry.term, entry.to)), box([entry], { "data-key": keyOf(entry) })),
            ...row(entry, decided),
          ]),
        ),
      );
    return redraw();
  }

  function decided(entry) {
    ticked.delete(keyOf(entry));
    return queue.reload();
  }

  const queue = paged({
    controls: [searchBox(), scopeFilter(indices), field("Show", select(Object.entries(SORTS), "", { name: "sort" }))],
    async load(filter, page) {
      const { entries, total } = await proposals(filter, page);
      return [entries, total];
    },
    draw,
    nothing: () =>
      empty("Nothing to review", "Pairs that draw complaints wait here, as do terms and pins from harvest-logs."),
  });
  queue.filters.addEventListener("input", () => ticked.clear()); // What is out of sight must not be decided.
  return [
    heading(
      "Review queue",
      "A pair that is held back is blocked until you reject it. The rest have no effect until approved.",
    ),
    queue.node,
  ];
}

function row(entry, decided) {
  const button = ({ name, label, done }) =>
    entryButton(
      label,
      { "aria-label": `${label} ${entry.term}` },
      name,
      identity(entry),
      `${done} ${named(entry)}.`,
      () => decided(entry),
    );
  return [
    entry.held_back ? badge("warn", "Held back") : badge("plain", KINDS[entry.kind].title),
    entry.scope || "All",
    [entry.note, entry.held_back && hint("Approve to keep it blocked. Reject to offer it again.")],
    number(entry.count),
    VERDICTS.map(button),
  ];
}
