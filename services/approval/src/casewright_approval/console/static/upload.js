// Says that files are too large before they are sent. The server checks again.
"use strict";

const form = document.getElementById("files");
if (form) {
  const [chooser, button] = form.elements;
  chooser.addEventListener("change", () => {
    const sizes = [...chooser.files].map((file) => file.size);
    const over =
      sizes.length > form.dataset.files ||
      Math.max(...sizes) > form.dataset.each ||
      sizes.reduce((sum, size) => sum + size, 0) > form.dataset.together;
    chooser.setCustomValidity(over ? document.getElementById("limits").textContent : "");
    if (over) chooser.reportValidity();
  });
  const label = button.textContent;
  const sending = (is) => Object.assign(button, { disabled: is, textContent: is ? button.dataset.sending : label });
  form.addEventListener("submit", () => sending(true));
  addEventListener("pageshow", () => sending(false));
}
