// Fetching a sign-in link uses nothing up. Opening it in a browser does.
"use strict";

const form = document.getElementById("link");
if (document.prerendering) document.addEventListener("prerenderingchange", () => form.submit());
else form.submit();
