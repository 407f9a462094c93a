"""Makes docs/console.png: the review of a bundled claim, on a real stack. It needs Chromium.

.venv/bin/python docs/screenshot.py
"""

import io
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
CASE = "C-112"


def main() -> None:
    sys.path.insert(0, str(DOCS.parent))
    from tests.console.seeds import path
    from tests.console.support import running_stack
    from tests.console.tour import DEMO

    program = shutil.which("chromium")
    if program is None:
        sys.exit("This needs Chromium. On Debian: sudo apt-get install chromium")
    with TemporaryDirectory() as folder, running_stack(Path(folder)) as stack:
        desk = stack.new_desk()
        desk.import_folder(DEMO)
        waiting = desk.waiting(CASE)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=program, args=["--no-proxy-server"]
            )
            page = desk.open_console(browser.new_page(viewport={"width": 1280, "height": 960}))
            page.goto(desk.urls["approval"] + path(waiting))
            page.wait_for_load_state("networkidle")
            picture = Image.open(io.BytesIO(page.screenshot()))
    few_colours = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    few_colours.save(DOCS / "console.png", optimize=True)


if __name__ == "__main__":
    main()
