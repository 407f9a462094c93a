// Where a page has no picture, or the gateway is away, the quotation stands alone.
"use strict";

function dropPicture(image) {
  image.closest?.(".page-image")?.remove();
}

document.addEventListener("error", (event) => dropPicture(event.target), true);
for (const image of document.querySelectorAll(".page-image img")) {
  if (image.complete && image.currentSrc && !image.naturalWidth) dropPicture(image);
}
