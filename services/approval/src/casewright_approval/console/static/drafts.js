// Puts what was typed back into its form, after an ended session or an error kept it from being saved.
// A page says that it was not saved with `data-unsent`. The draft stays in this tab.
"use strict";

{
  const DRAFT = "casewright-draft";
  const who = document.querySelector("[data-account]")?.dataset.account;
  const typedIn = (form) => [...form.elements].filter((each) => each.name && each.matches("textarea, select, input:not([type=hidden], [type=file], [type=password])"));
  const isTick = (field) => field.matches("[type=checkbox], [type=radio]");

  // A form is known by whose it is and what it is about. Its tokens differ from page to page.
  const identity = (form) => {
    const about = [...form.querySelectorAll("[type=hidden]:not([name=csrf], [name=once], [name=back])")];
    const address = new URL(form.getAttribute("action") ?? "", location.href);
    address.searchParams.delete("once");
    return JSON.stringify([who, address.href, about.map((each) => each.value)]);
  };

  const restore = (form, values) => {
    for (const field of typedIn(form)) {
      const sent = values.filter(([name]) => name === field.name).map(([, value]) => value);
      if (isTick(field)) field.checked = sent.includes(field.value);
      else if (sent.length === 1) field.value = sent[0];
    }
    for (let part = form; (part = part.parentElement?.closest("details")); ) part.open = true;
    const note = Object.assign(document.createElement("p"), { className: "notice warn", role: "status", tabIndex: -1 });
    note.textContent = "This is what you wrote. It has not been saved or sent yet.";
    form.prepend(note);
    note.focus();
  };

  document.addEventListener("submit", ({ target: form }) => {
    if (!who) return;
    sessionStorage.removeItem(DRAFT);
    const fields = typedIn(form);
    if (form.method !== "post" || !fields.some((each) => each.matches("textarea, input") && !isTick(each) && each.value)) return;
    const values = fields.filter((each) => !isTick(each) || each.checked).map((each) => [each.name, each.value]);
    sessionStorage.setItem(DRAFT, JSON.stringify({ form: identity(form), values }));
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-discards]")) sessionStorage.removeItem(DRAFT);
  });

  const draft = JSON.parse(sessionStorage.getItem(DRAFT));
  if (draft && document.querySelector("[data-unsent]")) {
    sessionStorage.setItem(DRAFT, JSON.stringify({ ...draft, unsent: true }));
  } else if (draft) {
    const form = draft.unsent && [...document.forms].find((each) => identity(each) === draft.form);
    if (form) restore(form, draft.values);
    if (form || !draft.unsent) sessionStorage.removeItem(DRAFT);
  }
}
