"""Plays a run through the real `decide`, with scripted answers in place of a model."""

from casewright_contracts import messages as m
from casewright_contracts.models import ModelAnswer
from casewright_contracts.observations import Fault, Observation, ToolCall
from casewright_contracts.observed import NotAsked
from casewright_orchestrator.core import events
from tests.support.toy_pack import START, Play, ids

NO_MODEL = Fault(code="model_unavailable", message="It is down.")


def call(tool, /, **arguments):
    return ToolCall(tool=tool, arguments=arguments)


class Scripted(Play):
    """Each reply is a call, a list of calls, a `ModelAnswer` or a `Fault`."""

    def __init__(self, rules, planner, read, replies, *, pack="toy", **request):
        super().__init__(rules, **request)
        self.packs = {pack: rules}
        self.replies, self.prompts, self.proposals, self.reads = list(replies), [], [], []
        self.apply(events.Admitted())
        waiting = list(self.sent)
        while waiting:
            command = waiting.pop(0)
            if isinstance(command, m.CallTool):
                self.reads.append(command.call)
                self.apply(m.ToolObserved(**ids(command), observation=read(command.call)))
            elif isinstance(command, m.RequestPlan):
                self.apply(self._planned(planner, command))
            else:
                continue
            waiting += self.sent

    @property
    def refusals(self):
        return self.run.work.agents[m.ROOT_AGENT].refusals

    def _planned(self, planner, request):
        answers = []
        while True:
            known = {"observations": (*request.observations, *answers)}
            try:
                proposal = planner(request.model_copy(update=known))
                break
            except NotAsked as question:
                self.prompts.append(question.prompt)
                answers.append(self._answer(question.prompt))
        self.proposals.append(proposal)
        event = m.PlanProposed(**ids(request), proposal=proposal, answers=answers)
        return m.PlanProposed.model_validate_json(event.model_dump_json())

    def _answer(self, prompt):
        # The last reply is repeated for as long as the run asks.
        reply = self.replies.pop(0) if self.replies[1:] else self.replies[0]
        if isinstance(reply, Fault):
            return Observation(call=prompt.call, observed_at=START, error=reply)
        if not isinstance(reply, ModelAnswer):
            reply = ModelAnswer(model="m", calls=reply if isinstance(reply, list) else [reply])
        return Observation(call=prompt.call, observed_at=START, output=reply.model_dump())
