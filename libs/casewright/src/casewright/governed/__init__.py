"""Makes a pack of an unchanged Pydantic AI agent, through that library's capabilities."""

from casewright.governed.pack import govern
from casewright.governed.startup_checks import Ungovernable
from casewright.governed.types import Case

__all__ = ["Case", "Ungovernable", "govern"]
