"""Makes a pack of an unchanged Pydantic AI agent, through that library's capabilities."""

from casewright.governed.pack import govern
from casewright.governed.refusals import Ungovernable
from casewright.governed.shapes import Case

__all__ = ["Case", "Ungovernable", "govern"]
