// What outlasts a reload and Back: filters and pages in the address, and typed text in the tab's storage.

/** The fragment holds the section and its parameters, as in #section=explain&text=... */
export const params = () => new URLSearchParams(location.hash.slice(1));

/** A value that is empty or 0 is taken out. */
export function remember(values) {
  const found = params();
  for (const [name, value] of Object.entries(values)) {
    if (value) found.set(name, value);
    else found.delete(name);
  }
  history.replaceState(null, "", `#${found}`);
}

export const draft = (key) => JSON.parse(sessionStorage.getItem(`draft ${key}`));

export function saveDraft(key, value) {
  try {
    if (value) sessionStorage.setItem(`draft ${key}`, JSON.stringify(value));
    else sessionStorage.removeItem(`draft ${key}`);
  } catch {
    // The storage is full, and the text is still in its form.
  }
}

const controlsOf = (form) => [...form.elements].filter((each) => each.name);
const property = (control) => (control.type === "checkbox" ? "checked" : "value");

export const valuesOf = (form) => Object.fromEntries(controlsOf(form).map((each) => [each.name, each[property(each)]]));

/** Fill a form with what was last typed in it, and keep what is typed from now on. */
export function drafted(key, form) {
  const saved = draft(key) ?? {};
  for (const each of controlsOf(form)) if (each.name in saved) each[property(each)] = saved[each.name];
  form.addEventListener("input", () => saveDraft(key, valuesOf(form)));
  return form;
}
