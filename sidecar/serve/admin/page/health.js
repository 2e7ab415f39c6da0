// Is it working? Each index, the cluster and the stores, and the banners that tell of trouble on every screen.

import { change, write } from "./api.js";
import { clause, counted, date, duration, now, number, sentence } from "./format.js";
import { action, badge, card, dialog, el, empty, heading, hint, link, notice, refill, table } from "./ui.js";

const MODES = {
  off: "Searches are left alone.",
  shadow: "Counted, but users see nothing.",
  suggest: "Users get suggestions.",
  replace: "A sure fix's hits are returned.",
};
const CHECKS = { plugin: "Plugin", install: "Install", device: "GPU" };
const STATES = { ok: ["good", "Fine"], warn: ["warn", "Note"], fail: ["bad", "Trouble"] };
const BANNER_LINES = 3;

/** `watch` runs its argument with each new status. */
export function health(status, { watch, refresh }) {
  const node = el("div.region");
  const draw = (latest) => refill(node, indices(latest.health, refresh), services(latest));
  watch(draw);
  return [heading("Health", "As this replica sees it. It is read again every 10 seconds."), draw(status)];
}

export function banners(status, refresh) {
  const down = status.nodes.filter((each) => !each.up).map((each) => each.url);
  const troubles = [
    ...(down.length ? [`The cluster cannot be reached at ${down.join(", ")}.`] : []),
    ...status.health.flatMap((each) => each.troubles.map((trouble) => `${each.name}: ${clause(trouble)}.`)),
  ];
  const more = troubles.length > BANNER_LINES ? [`And ${troubles.length - BANNER_LINES} more.`] : [];
  const restore = () => change(() => write("RestoreLists"), "Redis holds the lists again.", refresh);
  return [
    troubles.length > 0 &&
      notice("error", [...troubles.slice(0, BANNER_LINES), ...more], link({ section: "health" }, "See each index")),
    status.lists_problem &&
      notice(
        "warning",
        `The lists cannot be changed just now: ${clause(status.lists_problem)}.`,
        status.lists_problem.includes("restore") && action("button", {}, "Restore from this replica", restore),
      ),
    status.journal_problem && notice("warning", `The journal is not being written: ${clause(status.journal_problem)}.`),
  ];
}

function indices(all, refresh) {
  if (!all.length)
    return card("", empty("No index is served", "Run didyoumean build, or give serve a --cluster and an --index."));
  const fact = (name, value, ...notes) =>
    el(
      "div",
      el("dt", name),
      el(
        "dd",
        value,
        notes.filter(Boolean).map((note) => hint(note)),
      ),
    );
  return all.map((each) =>
    card(
      [each.name, " ", state(each)],
      each.troubles.length > 0 &&
        el(
          "div.troubles",
          each.troubles.map((trouble) => el("p", sentence(trouble))),
        ),
      el(
        "dl.facts",
        each.documents == null
          ? fact("Snapshot", "None")
          : fact("Snapshot", counted(each.documents, "document"), `Built ${ago(each.age_seconds)}.`),
        fact("Mode", each.mode, MODES[each.mode]),
        fact("Trigger", each.trigger, `The policy is ${each.policy}.`),
        each.tuning
          ? fact("Tuning", `From ${date(each.tuning.time)}`, gain(each.tuning), undoButton(each.tuning, refresh))
          : fact("Tuning", "None", "The ranker is as it ships."),
        fact("Model", each.device ? `On ${each.device}` : "None", !each.device && "The snapshot alone serves."),
        each.checks.map(({ check, state, detail }) => fact(CHECKS[check], badge(...STATES[state]), sentence(detail))),
        fact("Searches", `${number(each.searches_today)} today`, arrivals(each)),
      ),
    ),
  );
}

export const gain = ({ labels, errors_before, errors_after }) =>
  `Errors on ${counted(labels, "held-out label")}: ${number(errors_before)} → ${number(errors_after)}.`;

/** It asks first, since a tuning that is taken back is gone. */
function undoButton({ index }, refresh) {
  function onclick() {
    function takeBack() {
      box.close();
      return change(() => write("UndoTuning", { index }), `The tuning of ${index} is taken back.`, refresh);
    }
    const box = dialog(
      `Take back the tuning of ${index}?`,
      el(
        "p",
        "The one before it returns, if there was one. The index is then not tuned until you run didyoumean tune.",
      ),
      el(
        "div.row",
        action("button.primary", {}, "Take it back", takeBack),
        el("button", { onclick: () => box.close() }, "Cancel"),
      ),
    );
  }
  return el("button.link", { onclick, "data-key": `tuning ${index}` }, "Undo tuning…");
}

function state({ troubles, mode, searches_today, searches_yesterday }) {
  if (troubles.length) return badge("bad", "Trouble");
  if (mode === "off") return badge("plain", "Off");
  return searches_today || searches_yesterday ? badge("good", "Working") : badge("warn", "No searches yet");
}

const ago = (seconds) => (seconds < 60 ? "just now" : `${duration(seconds)} ago`);

function arrivals({ last_search, searches_today, searches_yesterday }) {
  if (!searches_today && !searches_yesterday)
    return "None are arriving. didyoumean doctor checks the plugin and the proxy.";
  return `${number(searches_yesterday)} yesterday.${last_search ? ` The last came ${ago(now() - last_search)}.` : ""}`;
}

function services({ nodes, redis, lists_problem, journal_problem }) {
  const row = (name, where, problem) => [
    name,
    where,
    problem ? [badge("bad", "Trouble"), hint(sentence(problem))] : badge("good", "Working"),
  ];
  const store = redis ? "Redis" : "The data folder";
  return card(
    "Services",
    table(
      ["Service", "Where", "State"],
      [
        ...nodes.map(({ url, up }) => row("Cluster", url, !up && "it does not answer")),
        ...(nodes.length
          ? []
          : [["Cluster", "None was given", hint("Snapshots are not refreshed, and there is no proxy.")]]),
        row("Lists", store, lists_problem),
        row("Journal", store, journal_problem),
      ],
    ),
  );
}
