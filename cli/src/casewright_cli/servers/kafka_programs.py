"""Finds Java, and fetches Apache's own broker jars with Maven."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from casewright_cli.servers.programs import cached, conda_prefix
from casewright_cli.servers.server import run_tool

KAFKA_VERSION = "4.1.2"
JAVA_MIN = 17
COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
POM = f"""\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>casewright</groupId>
  <artifactId>local-kafka</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""


def find_java() -> Path:
    """An installed Java that is new enough, else conda-forge's."""
    candidates = [shutil.which("java")]
    if home := os.environ.get("JAVA_HOME"):
        candidates.insert(0, shutil.which("java", path=Path(home, "bin")))
    for java in candidates:
        if java and _java_major(java) >= JAVA_MIN:
            return Path(java).resolve()
    prefix = conda_prefix(f"java-{JAVA_MIN}", f"openjdk {JAVA_MIN}.*", title=f"Java {JAVA_MIN}")
    return (prefix / "bin" / "java").resolve()


def class_path(java: Path) -> str:
    def fill(folder: Path) -> None:
        (folder / "pom.xml").write_text(POM)
        run_tool(
            [_find_maven(), "-B", "-q", "--strict-checksums", COPY_GOAL, "-DoutputDirectory=lib"],
            failure=f"Cannot fetch Kafka {KAFKA_VERSION}. Check the network and Maven's settings.",
            cwd=folder,
            env=_maven_environment(java),
        )

    return str(cached(f"kafka-{KAFKA_VERSION}", fill, title=f"Kafka {KAFKA_VERSION}") / "lib" / "*")


@cache
def _java_major(java: str) -> int:
    try:
        answer = subprocess.run([java, "-version"], capture_output=True, errors="replace")
    except OSError:
        return 0
    version = re.search(r'version "(\d+)', answer.stderr)
    return int(version[1]) if version else 0


def _find_maven() -> Path:
    if installed := shutil.which("mvn"):
        return Path(installed)
    return conda_prefix("maven-3", "maven 3.*", title="Maven") / "bin" / "mvn"


def _maven_environment(java: Path) -> dict[str, str]:
    environment = dict(os.environ)
    environment.pop("JAVA_HOME", None)  # It may name a Java that is too old, or gone.
    environment["PATH"] = f"{java.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    return environment
