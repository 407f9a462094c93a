"""Reads the lines that `eval --json` prints."""

from pydantic import Field, ValidationError

from casewright_contracts.errors import BadInput, Problem, describe
from casewright_contracts.rollouts import Share
from casewright_evaluation.scores import FailedCase, Score


class Measured(Score, allow_inf_nan=False):
    """A score from a file. A record is passed around, so it quotes no case."""

    success_rate: Share
    success_interval: tuple[Share, Share]
    failed_cases: tuple[FailedCase, ...] = Field(default=(), exclude=True)


def read_results(file: str, text: str, pack: str) -> list[Measured]:
    def refusal(message: str, line: int | None = None) -> BadInput:
        fix = f"Give what `casewright eval --json` prints for a desk of the pack {pack}."
        return BadInput(Problem(file=file, line=line, message=f"{message}. {fix}"))

    results = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            results.append(Measured.model_validate_json(line))
        except ValidationError as error:
            raise refusal(f"this is no result ({describe(error)})", number) from None
        if results[-1].pack != pack:
            raise refusal(f"this result is of the pack {results[-1].pack!r:.60}", number)
    if not results:
        raise refusal("the file is empty")
    return results
