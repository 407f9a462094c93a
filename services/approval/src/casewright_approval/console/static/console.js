// Every page works without this. It keeps the parts marked `data-live` current.
"use strict";

const SECONDS = 3;
const served = new Map();
const touched = new WeakSet();

function inUse(part) {
  const selection = getSelection();
  return (
    part.contains(document.activeElement) ||
    [...part.querySelectorAll("[type=checkbox], [type=radio]")].some((each) => each.checked !== each.defaultChecked) ||
    [...part.querySelectorAll("details")].some((each) => touched.has(each) && each.open) ||
    [...part.querySelectorAll("input:not([type=checkbox], [type=radio]), textarea")].some((each) => each.value !== each.defaultValue) ||
    (!selection.isCollapsed && part.contains(selection.anchorNode))
  );
}

async function refresh() {
  const response = await fetch(location.href, { redirect: "error" });
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next || next.outerHTML === served.get(part.id) || inUse(part)) continue;
    served.set(part.id, next.outerHTML);
    part.replaceWith(next);
  }
}

async function keepCurrent() {
  if (!document.querySelector("[data-live]")) return;
  // A service that is away is asked again at the next turn.
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(keepCurrent, SECONDS * 1000);
}

// One that the page itself has opened is not in use.
document.addEventListener("click", (event) => touched.add(event.target.closest("details") ?? document));

// Where double clicks are set to be slow, the style sheet's pause is over before the second.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button:not([type=button])")) event.preventDefault();
});

for (const part of document.querySelectorAll("[data-live]")) served.set(part.id, part.outerHTML);
setTimeout(keepCurrent, SECONDS * 1000);
