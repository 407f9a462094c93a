"""What an API key may do, and the demo tenant with its well-known key."""

from enum import StrEnum

DEV_KEY = "caseops-local-dev-key"
DEMO_TENANT = "tenant-demo"


class Role(StrEnum):
    READ = "read"
    INVESTIGATE = "investigate"
    IMPORT = "import"
    APPROVE = "approve"
    ADMIN = "admin"
