// Many entries at once: pasted cells or a file, with a preview of what they would change.

import { call, change, write } from "./api.js";
import { details } from "./changes.js";
import { anywhereField, expiryField, expiryOf, indexFields, KINDS, scopeOf } from "./entries.js";
import { counted, number, sentence } from "./format.js";
import { drafted, saveDraft, valuesOf } from "./memory.js";
import { action, debounced, dialog, el, field, fill, hint, notice, pair, region, select, table } from "./ui.js";

const MAX_BYTES = 1_500_000; // In base64 it just fits in a request.
const ENCODINGS = {
  "": "UTF-8",
  gb18030: "GB18030",
  big5: "Big5",
  shift_jis: "Shift JIS",
  "windows-1252": "Windows-1252",
};

/** `pasted` is the text that was pasted into the form for one entry, with that form's other values. */
export function upload(kind, indices, then, pasted) {
  const key = `upload ${kind}`;
  if (pasted) saveDraft(key, pasted);
  const file = el("input", { type: "file", accept: ".csv,.tsv,.txt,.json,.jsonl,.ndjson" });
  const text = el("textarea", { name: "text", rows: 6, wrap: "off", oninput: () => (file.value = "") });
  const problem = el("div");
  const form = el(
    "form.stack",
    { onsubmit: (event) => event.preventDefault() },
    field(
      KINDS[kind].to ? "Paste two columns: each query and its correction" : "Paste a column, with a term on each line",
      text,
    ),
    el(
      "div.row",
      el("div.grow", field("Or a file", file)),
      field("Its encoding", select(Object.entries(ENCODINGS), "", { name: "encoding" })),
    ),
    el(
      "div.row",
      indexFields(indices, "", "As given, or all"),
      expiryField(),
      kind === "pinned" && anywhereField(false),
    ),
  );
  drafted(key, form);

  async function request() {
    const [values, [chosen]] = [valuesOf(form), file.files];
    const blob = chosen ?? new Blob([values.text]);
    if (blob.size > MAX_BYTES) throw new Error(`it is over 1.5 MB: run didyoumean ${kind} import`);
    const source = { name: chosen?.name, content: await base64(blob), encoding: chosen && values.encoding };
    return { kind, ...source, scope: scopeOf(values) || null, expires: expiryOf(values), anywhere: values.anywhere };
  }
  function add(previewed, count) {
    async function make() {
      const reply = await write("ImportEntries", previewed);
      saveDraft(key, null);
      box.close();
      return reply;
    }
    return change(make, `Imported ${count}.`, then, (said) => fill(problem, notice("error", said)));
  }
  const cancel = el("button", { onclick: () => box.close() }, "Cancel");
  const preview = region(async () => {
    fill(problem);
    if (!file.files.length && !text.value.trim())
      return [hint("Nothing is added until you have seen a preview."), el("div.row", cancel)];
    try {
      const previewed = await request();
      const found = await call("ImportEntries", { ...previewed, dry_run: true });
      const total = found.new + found.changed;
      const count = counted(total, "entry", "entries");
      const adding = action("button.primary", { disabled: !total }, `Import ${count}`, () => add(previewed, count));
      return [outcome(kind, found), el("div.row", adding, cancel)];
    } catch (error) {
      return [notice("error", ["Nothing can be imported yet.", `${error.message}.`]), el("div.row", cancel)];
    }
  });
  const previewSoon = debounced(preview.load);
  form.addEventListener("input", () => {
    preview.querySelector(".primary")?.setAttribute("disabled", ""); // It would import what was there before.
    previewSoon();
  });
  const box = dialog(`Add many: ${KINDS[kind].title}`, form, problem, preview);
  box.classList.add("wide");
}

function outcome(kind, found) {
  const rows = found.entries.map((each) => [
    pair(each.term, each.to),
    each.scope || "All",
    details(each.fields.filter(({ field, new: value }) => field !== "state" || value !== "active")),
  ]);
  const counts = `${number(found.new)} new, ${number(found.changed)} changed, ${number(found.listed)} already listed`;
  return [
    el(
      "p",
      { role: "status" },
      sentence(counts),
      rows.length < found.new + found.changed && ` The first ${rows.length}:`,
    ),
    found.warnings.length > 0 && notice("warning", found.warnings),
    rows.length > 0 && el("div.scrolling", { tabindex: 0 }, table([KINDS[kind].term, "Index", "Details"], rows)),
  ];
}

function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("the file cannot be read: choose it again"));
    reader.readAsDataURL(blob);
  });
}
