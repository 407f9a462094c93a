// Keys move the focus and open forms. A decision always takes Enter as well.
"use strict";

const SETTING = "casewright-keys";
const keysSwitch = document.getElementById("keys");

function reach(target) {
  if (target.matches("a")) return target.click();
  const folded = target.closest("details");
  if (folded) folded.open = true;
  target.focus();
}

function step(by) {
  const links = [...document.querySelectorAll("a.open")];
  links[Math.max(0, links.indexOf(document.activeElement) + by)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("textarea, select, input:not([type=checkbox])");
  if (event.key === "Enter" && event.target.closest("form.decides")) {
    // A key that is still held down must not decide, nor Enter in the line of the subject.
    if (event.repeat && !event.target.matches("textarea")) return event.preventDefault();
    if (typing && (event.ctrlKey || event.metaKey) && !event.repeat) {
      event.preventDefault();
      return event.target.form.requestSubmit();
    }
    if (event.target.matches("input")) return event.preventDefault();
  }
  if (event.key === "Escape") return event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !keysSwitch.checked) return;
  if (event.key === "j" || event.key === "k") return step(event.key === "j" ? 1 : -1);
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  reach(target);
});

document.addEventListener("click", (event) => {
  if (event.target.id !== "tick-all") return;
  const boxes = [...document.querySelectorAll("input[name=ticked]")];
  const tick = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = tick;
});

// "Approve" sends the letter as it was, so an edit stays in view and switches it off.
function guardEdit() {
  const text = document.querySelector("textarea[name=body]");
  if (!text) return;
  const changed = [text, text.form.elements.subject].some((each) => each.value !== each.defaultValue);
  const edited = changed || "refused" in text.dataset;
  if (edited) text.closest("details").open = true;
  document.querySelector("[data-key=a]").disabled = edited;
}

document.addEventListener("input", guardEdit);
document.addEventListener("toggle", guardEdit, true);
// After Back, a browser puts the typed text in again, later than this script runs and with no event.
addEventListener("pageshow", () => setTimeout(guardEdit));
guardEdit();

keysSwitch.checked = localStorage.getItem(SETTING) !== "off";
keysSwitch.addEventListener("change", () => {
  localStorage.setItem(SETTING, keysSwitch.checked ? "on" : "off");
});
document.documentElement.classList.add("scripted");
