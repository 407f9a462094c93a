"""What a pack's author has: the tutorial, and an environment of their own."""

import re
import subprocess
import sys
from collections import defaultdict
from email import message_from_bytes, policy
from pathlib import Path

from tests.end_to_end.outside import Shell

TUTORIAL = (Path(__file__).parents[2] / "docs" / "your-own-pack.md").read_text()
RELEASED = Path(__file__).with_name("released_tutorial.txt").read_text()
"""The page as it was released. Packs that were written from it must keep working."""


def code_files(page):
    """Each code block that follows a path. Blocks of one path are joined."""
    blocks = re.findall(r"^`(\S+)`(?:, continued)?:\n\n```\w+\n(.*?)^```", page, re.M | re.S)
    files = defaultdict(list)
    for path, text in blocks:
        files[path].append(text)
    return {path: "\n\n".join(texts) for path, texts in files.items()}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def mails(home):
    files = home.rglob("*.eml")
    return [message_from_bytes(file.read_bytes(), policy=policy.default) for file in files]


class Author(Shell):
    """Packs go into a scratch folder on the path, and never into the environment of the tests."""

    def __init__(self, folder):
        super().__init__(folder)
        self.site = folder / "site"
        self.env["PYTHONPATH"] = str(self.site)

    def python(self, *arguments, cwd):
        done = subprocess.run(
            [sys.executable, *arguments], env=self.env, cwd=cwd, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install_and_test(self, project):
        """With no index, so a pack that made pip fetch anything would fail."""
        offline = ("--no-index", "--no-build-isolation", "--disable-pip-version-check")
        self.python("-m", "pip", "install", *offline, "--target", self.site, ".", cwd=project)
        return self.python("-m", "pytest", "-q", cwd=project)
