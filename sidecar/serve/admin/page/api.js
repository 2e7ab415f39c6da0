// Calls to the sidecar, and the toast that says how a change went.

import { clause } from "./format.js";
import { action, el, fill, notice } from "./ui.js";

const PATIENCE_MS = 60_000;
const TOAST_MS = 8000;
const PROGRESS_MS = 250;

const toast = document.querySelector("#toast");
let toastTimer;

/** The sidecar answered no, so it is certain that nothing was done. */
class Refusal extends Error {}

export async function call(method, request = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(request), signal: AbortSignal.timeout(PATIENCE_MS) };
  const reply = await fetch(`v1/${method}`, options).catch(() => {
    throw new Error("the sidecar cannot be reached");
  });
  const body = await reply.json().catch(() => null);
  if (reply.status === 401) dispatchEvent(new Event("refused"));
  if (reply.ok && body) return body;
  const reason = clause(body?.error ?? `the sidecar's answer could not be read (status ${reply.status})`);
  throw reply.status >= 400 && reply.status < 500 ? new Refusal(reason) : new Error(reason);
}

/** A call that goes into the change log under the name in the header. */
export const write = (method, request) => call(method, { ...request, by: localStorage.by?.trim() || "admin page" });

export function say(content, milliseconds) {
  clearTimeout(toastTimer);
  fill(toast, content);
  if (milliseconds) toastTimer = setTimeout(say, milliseconds);
}

export const failure = (error) =>
  error instanceof Refusal
    ? `Nothing was changed: ${error.message}.`
    : `This may not have been saved: ${error.message}. Check before you try again.`;

/**
 * Make a change, and say how it went, with a button to undo it. `make` gives a reply, or a list of them.
 * Resolves to that, or to nothing if it failed. `then` is run either way, and again after an undo.
 */
export async function change(make, done, then, onfailure = (text) => say(dismissible("error", text))) {
  const saving = el("div.done", el("p", "Saving…"), el("progress"));
  const progress = setTimeout(() => toast.querySelector(".error") || say(saving), PROGRESS_MS);
  let made;
  try {
    made = await make();
    tell([made].flat(), done, then);
  } catch (error) {
    onfailure(failure(error));
  }
  clearTimeout(progress);
  saving.remove();
  await then?.();
  return made;
}

/** Take back changes, the latest first. */
export function undo(ids, then) {
  async function make() {
    for (const id of ids.toReversed()) await write("UndoChange", { id });
    return [];
  }
  return change(make, "Undone.", then);
}

function tell(replies, done, then) {
  const ids = replies.filter((each) => each.change?.undoable).map((each) => each.change.id);
  const warnings = [...new Set(replies.flatMap((each) => each.warnings ?? []))];
  const undoing = ids.length > 0 && action("button", {}, "Undo", () => undo(ids, then));
  if (warnings.length) say(dismissible("warning", [done, ...warnings], undoing));
  else if (done) say(el("div.done", el("p", done), undoing), TOAST_MS);
}

const dismissible = (kind, text, ...more) =>
  notice(kind, text, more, el("button", { onclick: () => say() }, "Dismiss"));
