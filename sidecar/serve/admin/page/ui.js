// What every section is made of. Text only ever enters the page as text nodes, so no query can become markup.

const SVG_TAGS = new Set(["svg", "line", "path", "circle", "rect", "text", "title"]);
const DOUBLE_CLICK_MS = 400;

/** el("a.primary", {href: "#", onclick}, "text", child). Children that are false, null or "" are left out. */
export function el(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  return fill(node, rest);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** As `fill`. The focus goes back to the element with the same data-key. */
export function refill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(node, children);
  if (focused) node.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
  return node;
}

/** A part of the page that `draw` fills. `region.load()` draws it again, and only the latest call counts. */
export function region(draw) {
  const node = el("div.region", el("p.empty.loading", "Loading…"));
  let latest = 0;
  node.load = async () => {
    const turn = ++latest;
    node.ariaBusy = "true";
    const content = await draw().catch((error) =>
      notice("error", `Could not load this: ${error.message}.`, el("button", { onclick: node.load }, "Try again")),
    );
    if (turn === latest) refill(node, content).ariaBusy = "false";
  };
  node.load();
  return node;
}

let lastClick = null;

/** By the second click of a double-click, another row's button may have moved under the pointer. */
function isSecondClick(event) {
  if (!event.detail) return false; // It came from the keyboard.
  const before = lastClick;
  lastClick = event;
  const isNear = before && Math.hypot(event.screenX - before.screenX, event.screenY - before.screenY) < 5;
  return event.detail > 1 || (isNear && event.timeStamp - before.timeStamp < DOUBLE_CLICK_MS);
}

/** A button that changes something. It acts once, and shows that it is busy until `act` has settled. */
export function action(name, attributes, label, act) {
  async function onclick(event) {
    if (isSecondClick(event) || button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await act();
    } finally {
      button.ariaBusy = null;
    }
  }
  const button = el(name, { type: "button", ...attributes, onclick }, label);
  return button;
}

/** It is removed when it closes, and goes with the section. */
export function dialog(title, ...content) {
  const node = el("dialog.card", { "aria-label": title, onclose: () => node.remove() }, el("h2", title), content);
  document.querySelector("main").append(node);
  node.showModal();
  return node;
}

export function debounced(run) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(run, 200);
  };
}

export const notice = (kind, text, ...more) =>
  el(
    `div.notice.${kind}`,
    { role: "alert" },
    el(
      "div",
      [text].flat().map((line) => el("p", line)),
    ),
    more,
  );
export const empty = (title, text) => el("div.empty", el("strong", title), el("p", text));
export const card = (title, ...content) => el("section.card", title && el("h2", title), content);
export const tile = (title, value, ...notes) =>
  el("section.card.tile", el("h2", title), el("p.value", value), el("p", notes[0]), notes.slice(1));
export const heading = (title, text, ...controls) =>
  el("div.heading", el("div", el("h1", title), el("p", text)), el("div.controls", controls));
export const field = (label, control) => el("label", el("span", label), control);
export const checkbox = (label, attributes) =>
  el("label.check", el("input", { type: "checkbox", ...attributes }), label);
export const badge = (kind, text) => el(`span.badge.${kind}`, text);
export const hint = (...text) => el("p.hint", text);
export const link = (params, ...content) => el("a", { href: `#${new URLSearchParams(params)}` }, content);

/** A user's words, with the language that picks the right shapes for Han characters where it can be told. */
export const words = (text) => el("bdi.words", { lang: /[\u3040-\u30ff]/.test(text) && "ja" }, text);
export const pair = (typed, fix) => [words(typed), fix && [el("span.arrow", " → "), words(fix)]];

/** `options` are pairs of a value and its text. */
export function select(options, value, attributes = {}) {
  const choices = options.map(([key, text]) => el("option", { value: key, selected: key === String(value) }, text));
  return el("select", attributes, choices);
}

/** A column is "Title" or "Title.class". On a narrow screen each row becomes a block of labelled lines. */
export function table(columns, rows) {
  const parts = columns.map((column) => column.split("."));
  const cells = (row) => parts.map(([title, kind = ""], i) => el(`td.${kind}`, { "data-label": title }, [row[i]]));
  const titles = parts.map(([title, kind = ""]) => el(`th.${kind}`, { scope: "col" }, el("span", title)));
  return el(
    "table",
    el("thead", el("tr", titles)),
    el(
      "tbody",
      rows.map((row) => el("tr", cells(row))),
    ),
  );
}
