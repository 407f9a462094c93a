// The forms work without this. It tells of a limit before an upload, and shows that one is under way.
"use strict";

function excess(form) {
  const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  const { filesMax, mibMax } = form.dataset;
  if (files.length > Number(filesMax)) return `These are over ${filesMax} files. Send them as one ZIP.`;
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return bytes > Number(mibMax) * 2 ** 20 ? `This is over ${mibMax} MiB. Send less at once.` : null;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.busy) return;
  const refusal = excess(form);
  form.querySelector("[role=status]").textContent = refusal ?? form.dataset.busy;
  if (refusal) event.preventDefault();
  else form.querySelector("button").disabled = true;
});

// The Back button brings a page as it was left.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector("[data-busy] :disabled")) location.reload();
});
