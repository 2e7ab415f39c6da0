// What every section is made of. Text only ever enters the page as text nodes, so no query can become markup.

const SVG_TAGS = new Set(["svg", "line", "path", "circle", "rect", "text", "title"]);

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

/** For use inside a sentence. */
export const clause = (text) => String(text).replace(/\.$/, "");

export async function call(method, request = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const reply = await fetch(`v1/${method}`, { method: "POST", headers, body: JSON.stringify(request) }).catch(() => {
    throw new Error("the sidecar cannot be reached");
  });
  const body = await reply.json().catch(() => ({ error: `the sidecar answered with status ${reply.status}` }));
  if (reply.status === 401) dispatchEvent(new Event("refused"));
  if (!reply.ok) throw new Error(clause(body.error));
  return body;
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
    if (turn !== latest) return;
    const focused = node.contains(document.activeElement) && document.activeElement.dataset.key;
    fill(node, content).ariaBusy = "false";
    if (focused) node.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
  };
  node.load();
  return node;
}

let toastTimer;

/** Make a change, and say how it went. Gives the reply, or nothing if it failed. */
export async function change(method, request, done) {
  const toast = document.querySelector("#toast");
  clearTimeout(toastTimer);
  try {
    const reply = await call(method, request);
    fill(toast, done && el("p", done));
    toastTimer = setTimeout(() => fill(toast), 4000);
    return reply;
  } catch (error) {
    const dismiss = el("button", { onclick: () => fill(toast) }, "Dismiss");
    fill(toast, notice("error", `Nothing was changed: ${error.message}.`, dismiss));
  }
}

export const notice = (kind, text, ...more) => el(`div.notice.${kind}`, { role: "alert" }, el("p", text), more);
export const empty = (title, text) => el("div.empty", el("strong", title), el("p", text));
export const card = (title, ...content) => el("section.card", title && el("h2", title), content);
export const heading = (title, text, ...controls) =>
  el("div.heading", el("div", el("h1", title), el("p", text)), el("div.controls", controls));
export const field = (label, control) => el("label", el("span", label), control);
export const badge = (kind, text) => el(`span.badge.${kind}`, text);

/** A user's words, with the language that picks the right shapes for Han characters where it can be told. */
export const words = (text) => el("bdi.words", { lang: /[\u3040-\u30ff]/.test(text) && "ja" }, text);
export const pair = (typed, fix) => [words(typed), fix && [el("span.arrow", " → "), words(fix)]];

export function select(options, value, onchange) {
  const choices = Object.entries(options).map(([key, text]) => el("option", { value: key, selected: key == value }, text));
  return el("select", { onchange: (event) => onchange(event.target.value) }, choices);
}

/** A column is "Title" or "Title.class". On a narrow screen each row becomes a block of labelled lines. */
export function table(columns, rows) {
  const parts = columns.map((column) => column.split("."));
  const cells = (row) => parts.map(([title, kind = ""], i) => el(`td.${kind}`, { "data-label": title }, [row[i]]));
  const titles = parts.map(([title, kind = ""]) => el(`th.${kind}`, { scope: "col" }, el("span", title)));
  return el("table", el("thead", el("tr", titles)), el("tbody", rows.map((row) => el("tr", cells(row)))));
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (rate) => (rate == null ? "–" : `${(100 * rate).toFixed(1)}%`);
export const date = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 10);
