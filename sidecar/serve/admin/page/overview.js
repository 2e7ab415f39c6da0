// Is it helping? The figures that must be read together, and why the other searches still find nothing.

import { call } from "./api.js";
import { chart } from "./chart.js";
import { entryButton, liftButton, named, pinButton } from "./entries.js";
import { counted, number, percent } from "./format.js";
import { gain } from "./health.js";
import { params, remember } from "./memory.js";
import {
  badge,
  card,
  el,
  empty,
  field,
  fill,
  heading,
  hint,
  link,
  notice,
  pair,
  region,
  select,
  table,
  tile,
  words,
} from "./ui.js";

const JOURNAL_DAYS = 30;
const PERIODS = { 1: "Today", 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days" };

export function overview(status) {
  const days = Object.hasOwn(PERIODS, params().get("days")) ? params().get("days") : "7";
  const period = { days, index: params().get("index") ?? "" };
  const choose = (key) => (event) => {
    period[key] = event.target.value;
    remember(period);
    figures.load();
    remaining.load();
  };
  const indices = el("div");
  const figures = region(async () => {
    const report = await call("GetReport", period);
    const names = [...new Set([...report.indices, period.index])].filter(Boolean).map((name) => [name, name]);
    if (!indices.contains(document.activeElement))
      fill(
        indices,
        field("Index", select([["", "All indices"], ...names], period.index, { onchange: choose("index") })),
      );
    return summary(report, figures.load);
  });
  const remaining = region(async () =>
    causes(await call("GetCauses", period), period.days, status.indices, remaining.load),
  );
  return [
    heading(
      "Is it helping?",
      "Wrong corrections lower the zero-result rate too, so read these figures together.",
      indices,
      field("Period (UTC)", select(Object.entries(PERIODS), days, { onchange: choose("days") })),
    ),
    figures,
    card("Why the rest still find nothing", remaining),
  ];
}

function summary({ total, previous, days, complained, audit, tunings }, reload) {
  const corrected = total.accepts + total.replaced;
  const unheard = "No feedback has been sent";
  const alert =
    audit?.alert &&
    notice(
      "error",
      `The audit of ${audit.week} found ${audit.wrong} of ${counted(audit.items.length, "correction")} wrong. ${audit.recommendation}`,
      link({ section: "audit", week: audit.week }, "See the sample"),
    );
  if (!Object.values(total).some((value) => value > 0))
    return [
      alert,
      card(
        "",
        empty("No searches in this period", "Figures appear once searches pass through the plugin or the proxy."),
      ),
    ];
  return [
    alert,
    el(
      "div.tiles",
      tile(
        "Zero-result rate",
        [el("span.before", percent(total.zero_rate_before)), el("span.arrow", " → "), percent(total.zero_rate_after)],
        `before and after correction, of ${counted(total.searches, "search", "searches")}`,
        total.shadowed > 0 && el("p", `${percent(total.zero_rate_unshadowed)} if shadowed ones were shown`),
      ),
      tile(
        "Acceptance",
        percent(total.acceptance),
        total.acceptance == null ? unheard : `${number(total.accepts)} of ${number(total.suggested)} suggestions taken`,
        trend(total.acceptance, previous.acceptance),
      ),
      tile(
        "First-hit click rate",
        percent(total.first_click_rate),
        total.first_click_rate == null
          ? unheard
          : `${number(total.first_clicks)} of ${number(corrected)} corrected searches`,
        trend(total.first_click_rate, previous.first_click_rate),
      ),
      tile("Complaints", number(total.complaints), `${number(previous.complaints)} in the period before`),
    ),
    total.unmatched > 0 &&
      notice(
        "warning",
        `${counted(total.unmatched, "feedback event")} named no suggestion that was shown. Send the texts exactly as the reply has them.`,
      ),
    el(
      "div.charts",
      card("Zero-result rate", chart(days, { zero_rate_after: "After", zero_rate_before: "Before" })),
      card(
        "Corrected searches",
        total.acceptance == null && total.first_click_rate == null
          ? empty(unheard, "Have the application call SendFeedback when a user takes a suggestion or clicks a hit.")
          : chart(days, { first_click_rate: "First-hit clicks", acceptance: "Acceptance" }),
      ),
      card("Complaints", chart(days, { complaints: "Complaints" }, { counts: true })),
    ),
    tunings.length > 0 &&
      card(
        "What tuning gained",
        tunings.map((each) => el("p", el("strong", each.index), " ", gain(each))),
      ),
    el("details.card", el("summary", "Daily figures"), daily(days)),
    complained.length > 0 &&
      card(
        "Most complained about",
        table(
          ["Correction", "Index", "Complaints.number", "Actions.actions"],
          complained.map((each) => complaint(each, reload)),
        ),
      ),
  ];
}

function trend(now, before) {
  if (now == null || before == null) return null;
  const points = Math.round(1000 * (now - before)) / 10;
  const text = points ? `${points > 0 ? "Up" : "Down"} ${Math.abs(points)} points on` : "The same as in";
  return el(points < 0 ? "p.worse" : points > 0 ? "p.better" : "p", `${text} the period before`);
}

const daily = (days) =>
  table(
    [
      "Day (UTC)",
      ...["Searches", "Zero before", "Zero after", "Acceptance", "First-hit clicks", "Complaints"].map(
        (each) => `${each}.number`,
      ),
    ],
    days
      .toReversed()
      .map((day) => [
        day.date,
        number(day.searches),
        ...[day.zero_rate_before, day.zero_rate_after, day.acceptance, day.first_click_rate].map(percent),
        number(day.complaints),
      ]),
  );

const tryLink = (index, text, content) => link({ section: "explain", index, text }, content);

function complaint({ index, typed, suggested, count, stopped_by }, reload) {
  const block = { kind: "blocked", scope: index, term: typed, to: suggested };
  return [
    [tryLink(index, typed, pair(typed, suggested)), stopped_by.length > 0 && [" ", badge("good", "No longer offered")]],
    index,
    number(count),
    stopped_by.length
      ? el(
          "div.remedies",
          stopped_by.map((entry) => liftButton(entry, reload)),
        )
      : entryButton(
          "Block",
          { "aria-label": `Block ${named(block)}` },
          "create",
          block,
          `Blocked ${named(block)} for ${index}.`,
          reload,
        ),
  ];
}

function causes(found, days, indices, reload) {
  if (!found.searches)
    return empty("None in this period", "The journal holds no zero-hit search that went without a suggestion.");
  const sorted = found.causes.reduce((sum, cause) => sum + cause.searches, 0);
  const row = ({ index, text, count, evidence, pinned }) => [
    tryLink(index, text, words(text)),
    index,
    pinned ? [badge("good", "Done"), " pinned to ", words(pinned)] : evidence,
    number(count),
    !pinned && pinButton(text, index, indices, reload),
  ];
  const opened = () => params().get("open")?.split(",") ?? [];
  const group = (cause) => {
    const others = () => opened().filter((name) => name !== cause.name);
    const ontoggle = ({ target }) =>
      target.isConnected && remember({ open: [...others(), ...(target.open ? [cause.name] : [])].join() });
    return el(
      "details.cause",
      { open: opened().includes(cause.name), ontoggle },
      el(
        "summary",
        el("strong", cause.title),
        el("meter", { max: sorted, value: cause.searches, "aria-hidden": "true" }),
        el("span.number", number(cause.searches)),
        el("span.hint", cause.advice),
      ),
      table(["Query", "Index", "Evidence", "Searches.number", "Actions.actions"], cause.queries.map(row)),
    );
  };
  return [
    hint(
      `${counted(found.searches, "search", "searches")} got no suggestion${days > JOURNAL_DAYS ? ` in the ${JOURNAL_DAYS} days that the journal keeps` : ""}. `,
      sorted < found.searches
        ? `The busiest queries, ${number(sorted)} searches in all, by likely cause:`
        : "By likely cause:",
    ),
    found.causes.map(group),
  ];
}
