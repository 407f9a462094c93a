// The forms work without this. It tells of a limit before an upload, and shows that one is under way.
"use strict";

// A file that is too large to store stays here, and a note goes in its place. A lone ZIP is the folder.
function toSend(input) {
  const { fileMibMax, note } = input.form.dataset;
  return [...input.files].map((file) => {
    const isFolder = input.files.length === 1 && /\.zip$/i.test(file.name);
    if (!note || isFolder || file.size <= Number(fileMibMax) * 2 ** 20) return file;
    const path = file.webkitRelativePath || file.name;
    return new File([`${note}\n${path}\n${file.size} bytes\n`], path);
  });
}

function excess(form) {
  const files = [...form.querySelectorAll("[type=file]")].flatMap(toSend);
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

document.addEventListener("formdata", ({ target, formData }) => {
  for (const input of target.querySelectorAll("[type=file]")) {
    const files = toSend(input);
    if (files.every((file, index) => file === input.files[index])) continue;
    formData.delete(input.name);
    for (const file of files) formData.append(input.name, file, file.webkitRelativePath || file.name);
  }
});

// The Back button brings a page as it was left.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector("[data-busy] :disabled")) location.reload();
});
