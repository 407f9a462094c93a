"""What an API key may do, and the demo tenant with its well-known key."""

from enum import StrEnum

DEV_KEY = "caseops-local-dev-key"
"""The development key acts in `tenant-demo` while that has only bundled cases. It works only on a
loopback name such as `localhost`, and not through a proxy. It may read and investigate. It may also
approve, unless `CASEWRIGHT_SMTP_URL` or `CASEWRIGHT_TOOLS_FILE` is set. `serve` refuses it.
"""
DEMO_TENANT = "tenant-demo"


class Role(StrEnum):
    READ = "read"
    INVESTIGATE = "investigate"
    IMPORT = "import"
    APPROVE = "approve"
    ADMIN = "admin"
