subject:
  # Which pack is this about?
  #   claims | support
  pack: claims
  # Which of its planners?
  #   workflow | agent | auto | team
  planner: workflow

scorecard:
  # How much do the steps vary?
  #   0: always the same
  #   1: they branch in a few places
  #   2: each depends on what the last one found
  task_path: 1
  # What form does the input have?
  #   0: fixed fields
  #   1: fields mixed with free text
  #   2: free-form, and worded in many ways
  input_structure: 1
  # Where must meaning be interpreted?
  #   0: nowhere
  #   1: at a few steps
  #   2: from start to end
  semantic_judgment: 1
  # How are the tools combined?
  #   0: in one order
  #   1: by a choice among a few
  #   2: anew for each case
  tool_composition: 0
  # Can you tell whether a step went well?
  #   0: no
  #   1: for some steps
  #   2: for every step, as it happens
  feedback_quality: 1
  # What would a model's own planning gain?
  #   0: nothing
  #   1: something, in places
  #   2: it would replace rules that keep breaking
  planning_benefit: 0

vetoes:
  # Must authorisation stay unreliable?
  #   yes | no
  unreliable_authorization: no
  # Is it impossible to stop a run safely?
  #   yes | no
  no_safe_termination: no
  # Is it impossible to learn how an action turned out?
  #   yes | no
  no_feedback: no

assessment:
  # How hard is it to foresee the right next step?
  #   low: rules can list every step
  #   medium: the steps are known, their order is not
  #   high: the steps show only as the case unfolds
  decision_uncertainty: low
  # What does the worst wrong action cost?
  #   low: little, and it stays inside
  #   medium: an outsider sees it, and it can be put right
  #   high: money, rights or lasting harm
  action_consequence: medium
  # Can a run see the state that it acts on?
  #   yes | no
  observable_environment: yes
  # Can code check that the task is done?
  #   yes | no
  verifiable_end_state: yes
  # Has every tool a typed contract?
  #   yes | no
  typed_tools: yes
  # Can every wrong action be undone?
  #   yes | no
  reversible_failures: no
  # Can you evaluate on cases like the real ones?
  #   yes | no
  representative_evaluation: no

decision:
  # Which level do you choose? Left open, the answers do. (optional)
  #   fixed_workflow: code takes every step
  #   model_routed_workflow: a model picks one of several fixed paths
  #   bounded_planner_executor: a model plans, and code checks and runs the plan
  #   human_supervised_agent: a model picks each step, and a person approves each action
  #   narrow_autonomous_agent: a few named actions need no person
  level: fixed_workflow
  # Why this level, and why would a simpler one not do? (optional)
  rationale: Seven ordered rules decide every claim, and what is missing is the difference of
    two sets. Only recognising a scan needs interpretation. That happens when the file arrives,
    with no language model, and a doubtful file goes to a person. A sent letter cannot be called
    back. The bundled golden cases are made up and model-labelled, so they do not stand for a
    real desk.
  # What else would justify more autonomy? (optional)
  raise_if: A desk gets many unusual documents. On hard claims the mode auto did far better, as
    its own record shows.
  # What else would call for less? (optional)
  lower_if: Reviewers find letters that ask for documents which the claimant has already sent.
  # Who answers for this decision?
  decided_by: the casewright project (model-labelled answers)
