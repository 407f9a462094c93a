subject:
  pack: claims
  planner: auto

scorecard:
  task_path: 1
  input_structure: 2
  semantic_judgment: 1
  tool_composition: 1
  feedback_quality: 1
  planning_benefit: 1

vetoes:
  unreliable_authorization: no
  no_safe_termination: no
  no_feedback: no

assessment:
  decision_uncertainty: medium
  action_consequence: medium
  observable_environment: yes
  verifiable_end_state: yes
  typed_tools: yes
  reversible_failures: no
  representative_evaluation: no

decision:
  level: human_supervised_agent
  rationale: Rules cannot say what an unusual page is or whose it is. So a model answers that one
    question where the workflow is unsure, and the same rules decide on what it has quoted. It may
    choose further pages and the desk's reading tools. A person confirms whatever would complete a
    case. On 48 hard claims the workflow was right about 10 and wrongly completed 5. With the model
    28 were right, 20 more needed one confirmation, and none was unsafe. An agent on every case and
    a team got the same answers with more tokens, so neither is chosen. Those claims are
    model-written and model-labelled, so they do not stand for a real desk. That is why the
    answers support less than this level, and why the workflow stays the default.
  raise_if: On a desk's own cases, handlers confirm nearly every judgement unchanged over many
    months.
  lower_if: Handlers often correct a judgement, or confirm one without looking at its page.
  decided_by: the casewright project (model-labelled answers)
