// The weekly audit: judge each correction by mouse or keyboard, and see the precision that the verdicts show.

import { call, change, write } from "./api.js";
import { chart } from "./chart.js";
import { liftButton } from "./entries.js";
import { percent } from "./format.js";
import { params } from "./memory.js";
import {
  action,
  badge,
  card,
  el,
  empty,
  field,
  heading,
  hint,
  notice,
  pair,
  refill,
  region,
  select,
  table,
  tile,
  words,
} from "./ui.js";

const KEPT_WEEKS = 13;
const DAY = 86_400_000;
const NEAR_MISSES_AT_ONCE = 20;
const VERDICTS = { right: ["good", "Right"], wrong: ["bad", "Wrong"], unsure: ["plain", "Unsure"] };
const JUDGING_KEYS = { r: ["right"], w: ["wrong"], u: ["unsure"], b: ["wrong", "block"] };
const MOVING_KEYS = { j: 1, k: -1 };

/** An ISO week belongs to the year of its Thursday. */
function isoWeek(weeksAgo) {
  const now = new Date();
  const thursday = new Date(+now + (4 - (now.getUTCDay() || 7) - 7 * weeksAgo) * DAY);
  const year = thursday.getUTCFullYear();
  return `${year}-W${String(Math.floor((thursday - Date.UTC(year)) / DAY / 7) + 1).padStart(2, "0")}`;
}

export function audit(_, { signal }) {
  const week = params().get("week") ?? "";
  const isNear = params().get("part") === "near";
  const view = el("div.region");
  let found = null;
  let current = null; // The number of the item that the keys act on.
  let saving = Promise.resolve();

  const items = () => (isNear ? found.audit.near_misses.slice(-NEAR_MISSES_AT_ONCE) : found.audit.items);
  const place = () => items().findIndex((item) => item.number === current);

  function draw() {
    if (place() < 0) current = (items().find((item) => !item.verdict) ?? items()[0])?.number;
    const rows = items().map((item) => row(item, isNear, judge, whole.load));
    refill(view, isNear ? nearMisses(found.audit, rows, whole.load) : sample(found, rows));
    view.querySelector("tbody")?.children[place()]?.setAttribute("aria-current", "true");
    return view;
  }

  /** Verdicts are sent one after another, so that the keys need not wait for the sidecar. */
  function judge(item, verdict, remedy) {
    const request = { week: found.audit.week, number: item.number, verdict, remedy };
    const done = {
      block: `The pair is blocked for ${item.index}.`,
      whitelist: `Whitelisted ${item.term} for ${item.index}.`,
    };
    current = item.number;
    const make = async () => (found = await write("Judge", request));
    return (saving = saving.then(() => change(make, done[remedy], draw)));
  }

  function move(by) {
    current = (items()[place() + by] ?? items()[place()]).number;
    draw().querySelector("tr[aria-current]").scrollIntoView({ block: "nearest" });
  }

  function onkeydown(event) {
    const key = event.key.toLowerCase();
    const isForUs = !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"));
    if (!isForUs || !found || place() < 0) return;
    if (key in MOVING_KEYS) move(MOVING_KEYS[key]);
    if (key in JUDGING_KEYS && !event.repeat) (judge(items()[place()], ...JUDGING_KEYS[key]), move(1));
  }
  addEventListener("keydown", onkeydown, { signal });

  const whole = region(async () => {
    found = await call("GetAudit", { week });
    return draw();
  });
  const address = (changed) =>
    `#${new URLSearchParams({ section: "audit", week, part: isNear ? "near" : "", ...changed })}`;
  const tab = (part, text) => el("a", { href: address({ part }), "aria-current": isNear === !!part && "page" }, text);
  const earlier = Array.from({ length: KEPT_WEEKS - 1 }, (_, i) => [isoWeek(i + 1), isoWeek(i + 1)]);
  const onchange = (event) => (location.hash = address({ week: event.target.value }));
  return [
    heading(
      "Weekly audit",
      isNear
        ? "These fixes were not shown. Would each have been right?"
        : "Is the correction, with its first result, what the user was after?",
      el("nav.segments", { "aria-label": "Parts" }, tab("", "Sample"), tab("near", "Near misses")),
      field("Week", select([["", "This week"], ...earlier], week, { onchange })),
    ),
    whole,
  ];
}

/** What verdicts change stands beside or below the rows, or has a fixed height, so that no row moves. */
function sample({ audit, trend }, rows) {
  const { week, items, judged, wrong, precision } = audit;
  const figures = el(
    "div.result",
    tile(
      `Precision in ${week}`,
      percent(precision?.share, 0),
      precision ? `${precision.right} right and ${precision.wrong} wrong` : "No verdict of right or wrong yet",
      precision &&
        el(
          "p",
          `The true share is between ${percent(precision.low, 0)} and ${percent(precision.high, 0)}, with 95% confidence. The aim is 90%.`,
        ),
    ),
    card(
      "Trend",
      trend.length
        ? chart(
            trend.map((each) => ({ ...each, date: each.week })),
            { share: "Precision, with its 95% interval" },
            { interval: true },
          )
        : empty("No week has been judged", "Each judged week adds a point."),
    ),
  );
  if (!items.length) {
    const about =
      "A week's sample is drawn when it is first opened in that week, from the last seven days' suggestions.";
    return [trend.length > 0 && figures, card("", empty(`No corrections to judge in ${week}`, about))];
  }
  return [
    figures,
    card(
      "",
      progress(week, judged, items.length, `${wrong} wrong`),
      table(["Correction", "First result", "Verdict.actions"], rows),
    ),
    audit.alert &&
      el(
        "div.pinned-notice",
        notice("error", `Over 10% are wrong: ${wrong} of ${items.length}. ${audit.recommendation}`),
      ),
  ];
}

function nearMisses({ week, near_misses }, rows, reload) {
  if (!rows.length)
    return card(
      "",
      empty(`No near misses in ${week}`, "A near miss is a fix that was almost sure enough to be shown."),
    );
  const judged = near_misses.filter((each) => each.verdict).length;
  return card(
    "",
    progress(week, judged, near_misses.length, "none counted in the precision"),
    table(["Correction", "Score", "Verdict.actions"], rows),
    el(
      "div.pager",
      hint("Tuning learns from these verdicts when to speak up."),
      el("button", { disabled: judged < near_misses.length, onclick: reload }, "Draw more"),
    ),
  );
}

const progress = (week, judged, total, more) => [
  el(
    "div.progress",
    el("strong", week),
    el("progress", { max: total, value: judged, "aria-label": "Judged" }),
    el("span.hint", { role: "status" }, `${judged} of ${total} judged, ${more}`),
  ),
  el(
    "p.hint.keys",
    Object.entries({ R: "right", W: "wrong", U: "unsure", B: "wrong, and block it", J: "down", K: "up" }).map(
      ([key, text]) => el("span", el("kbd", key), ` ${text}`),
    ),
  ),
];

function row(item, isNear, judge, reload) {
  const button = (kind, label, verdict, remedy) => {
    const attributes = {
      "aria-pressed": !remedy && String(item.verdict === verdict),
      "data-key": `${item.number} ${remedy || verdict}`,
    };
    return action(`button.${kind}`, attributes, label, () => judge(item, verdict, remedy));
  };
  const verdicts = Object.entries(VERDICTS).map(([verdict, [kind, label]]) => button(kind, label, verdict));
  const stopped = (entry) => [
    badge("plain", { blocked: "Pair blocked", whitelist: "Term whitelisted" }[entry.kind] ?? "Never suggested"),
    liftButton(entry, reload),
  ];
  const remedies = item.stopped_by.length
    ? item.stopped_by.map(stopped)
    : item.verdict === "wrong" &&
      !isNear && [
        button("", "Block the pair", "wrong", "block"),
        item.term && button("", ["Whitelist ", words(item.term)], "wrong", "whitelist"),
      ];
  return [
    [pair(item.typed, item.suggested), hint(item.index)],
    isNear ? item.score.toFixed(2) : item.first_hit ? words(item.first_hit) : el("span.hint", "Not recorded"),
    el(
      "div.remedies",
      remedies,
      el("div.segments", { role: "group", "aria-label": `Verdict on ${item.typed}` }, verdicts),
    ),
  ];
}
