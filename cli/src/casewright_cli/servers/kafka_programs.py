"""Finds Java, and fetches Apache's own broker jars with Maven."""

import os
import re
import shutil
import subprocess
import warnings
from functools import cache
from pathlib import Path

from casewright_cli.servers.programs import cache_dir, cached, conda_prefix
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
    return _fetched("java").resolve()


def class_path(java: Path) -> str:
    def fill(folder: Path) -> None:
        (folder / "pom.xml").write_text(POM)
        maven = shutil.which("mvn") or _fetched("mvn")
        run_tool(
            [maven, "-B", "-q", "--strict-checksums", COPY_GOAL, "-DoutputDirectory=lib"],
            failure=f"Cannot fetch Kafka {KAFKA_VERSION}. Check the network and Maven's settings.",
            cwd=folder,
            env=_maven_environment(java, folder),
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


def _fetched(program: str) -> Path:
    # One folder for both, because Maven alone would bring a second Java of 500 MB.
    specs = (f"openjdk {JAVA_MIN}.*", "maven 3.*")
    prefix = conda_prefix(f"java-{JAVA_MIN}-maven", *specs, title=f"Java {JAVA_MIN} and Maven")
    return prefix / "bin" / program


def _maven_environment(java: Path, working_dir: Path) -> dict[str, str]:
    environment = dict(os.environ)
    environment.pop("JAVA_HOME", None)  # It may name a Java that is too old, or gone.
    environment["PATH"] = f"{java.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    if java.is_relative_to(cache_dir()) and (store := _trust_store()):
        (working_dir / "trust.p12").write_bytes(store)
        # The user's own options come last, and so win.
        options = os.environ.get("MAVEN_OPTS", "")
        environment["MAVEN_OPTS"] = f"-Djavax.net.ssl.trustStore=trust.p12 {options}"
    return environment


def _trust_store() -> bytes | None:
    """This machine's authorities. A fetched Java's own would reject a company's proxy."""
    import ssl

    from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12
    from cryptography.x509 import load_der_x509_certificate

    trusted = ssl.create_default_context().get_ca_certs(binary_form=True)
    with warnings.catch_warnings(action="ignore"):  # Some old authorities have serial number 0.
        entries = [pkcs12.PKCS12Certificate(load_der_x509_certificate(c), None) for c in trusted]
        return pkcs12.serialize_java_truststore(entries, NoEncryption()) if entries else None
