"""A real S3 server for tests: SeaweedFS, on loopback only and with its telemetry off."""

import json
import secrets
import signal
import socket
from contextlib import suppress
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError

from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.servers.programs import conda_prefix
from casewright_cli.servers.server import Server
from casewright_gateway.storage.bucket import Bucket
from casewright_gateway.storage.settings import BucketSettings

BUCKET, SECRET = "case-files", "only-for-tests-and-known-to-all"
RIGHTS = {"admin": ["Admin"], "gateway": ["Read", "Write", "List"], "onlooker": ["Read", "List"]}


class S3(Server):
    name = "seaweedfs"
    stop_signal = signal.SIGKILL

    def __init__(self, folder):
        super().__init__(folder)
        parts = ("master", "volume", "filer", "s3")
        self.ports = {f"{p}.{kind}": free_port() for p in parts for kind in ("port", "port.grpc")}
        self.port = self.ports["s3.port"]
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.client = Bucket(BucketSettings(**self.settings(s3_access_key_id="admin")))._client

    def settings(self, **others):
        """Of a new folder in the bucket, with a key that may only use objects."""
        return {
            "s3_url": self.url,
            "s3_bucket": BUCKET,
            "s3_prefix": f"tests/{secrets.token_hex(4)}",
            "s3_access_key_id": "gateway",
            "s3_secret_access_key": SECRET,
            **others,
        }

    def keys(self, settings):
        listed = self.client.list_objects_v2(Bucket=BUCKET, Prefix=settings["s3_prefix"])
        return [each["Key"] for each in listed.get("Contents", [])]

    def objects(self, settings):
        return {
            key: self.client.get_object(Bucket=BUCKET, Key=key)["Body"].read()
            for key in self.keys(settings)
        }

    def stop(self, timeout=15):
        super().stop(timeout)
        # It cannot be told to keep these in its folder.
        for flag, port in self.ports.items():
            name = flag.replace(".port", "").replace(".", "-")
            Path(f"/tmp/seaweedfs-{name}-{port}.sock").unlink(missing_ok=True)

    def _launch(self):
        prefix = conda_prefix("seaweedfs-4", "seaweedfs >=4.18,<5", title="SeaweedFS")
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": SECRET}], "actions": to}
            for name, to in RIGHTS.items()
        ]
        (self.folder / "s3.json").write_text(json.dumps({"identities": identities}))
        flags = self.ports | {
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "dir": self.folder,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1000,
            "volume.max": 20,
            "volume.minFreeSpace": "10MiB",
            "s3": "true",
            "s3.config": self.folder / "s3.json",
            "s3.port.iceberg": 0,
        }
        argv = [prefix / "bin/weed", "server", *(f"-{k}={v}" for k, v in flags.items())]
        # For a second volume, a new server would first wait 15 s.
        self._spawn(argv, env={"HOME": str(self.folder), "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"})

    def _ready(self):
        with suppress(OSError, BotoCoreError, ClientError):
            socket.create_connection((LOOPBACK, self.port), 1).close()
            if not self.client.list_buckets().get("Buckets"):
                self.client.create_bucket(Bucket=BUCKET)
            self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"x")
            return True
        return False
