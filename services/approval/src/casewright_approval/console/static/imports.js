// The forms work without this. It takes dropped files and folders, and previews a letter as it is typed.
"use strict";

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return files;
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}

function add(input, files) {
  const all = new DataTransfer();
  for (const file of new Map([...input.files, ...files].map((each) => [each.webkitRelativePath || each.name, each])).values()) all.items.add(file);
  input.files = all.files;
}

for (const form of document.querySelectorAll("[data-drop]")) {
  form.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  form.addEventListener("dragleave", () => form.classList.remove("over"));
  form.addEventListener("drop", async (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const status = form.querySelector("[role=status]");
    // The list of items is emptied once this handler first waits.
    const dropped = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    try {
      for (const [entry, file] of dropped) {
        if (entry?.isDirectory) add(form.elements.folder, await filesIn(entry));
        else if (file) add(form.elements.files, [file]);
      }
      status.textContent = `Files chosen: ${form.elements.files.files.length + form.elements.folder.files.length}.`;
    } catch {
      status.textContent = "Some of what you dropped cannot be read. Choose it with the buttons.";
    }
  });
}

for (const form of document.querySelectorAll("[data-preview]")) {
  let timer;
  let latest = 0;
  async function preview() {
    const turn = ++latest;
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.dataset.preview, { method: "POST", body, redirect: "error" }).catch(() => null);
    const page = response?.ok ? await response.text() : "The preview is not available just now.";
    if (turn !== latest) return;
    document.getElementById("preview").replaceChildren(...new DOMParser().parseFromString(page, "text/html").body.childNodes);
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(preview, 250);
  });
}
