# Generated from the code by `.venv/bin/python -m docs.generate`. Do not edit.
info:
  title: casewright
  version: 0.1.0
  description: Delivery is at least once. The topics casewright.internal.* are only for the services;
    their messages have version 1.
asyncapi: 3.0.0
defaultContentType: application/json
servers:
  development:
    host: 127.0.0.1:9092
    pathname: ''
    protocol: kafka
    protocolVersion: auto
channels:
  casewright.dead-letters:
    address: casewright.dead-letters
    servers:
    - $ref: '#/servers/development'
    messages:
      Message:
        $ref: '#/components/messages/casewright.dead-letters:Message'
    bindings:
      kafka:
        topic: casewright.dead-letters
        bindingVersion: 0.4.0
  casewright.investigation.requests:
    address: casewright.investigation.requests
    description: As plain JSON, or as the `data` of a CloudEvent in either Kafka mode.
    servers:
    - $ref: '#/servers/development'
    messages:
      SubscribeMessage:
        $ref: '#/components/messages/casewright.investigation.requests:SubscribeMessage'
    bindings:
      kafka:
        topic: casewright.investigation.requests
        bindingVersion: 0.4.0
  casewright.investigation.results:
    address: casewright.investigation.results
    servers:
    - $ref: '#/servers/development'
    messages:
      Message:
        $ref: '#/components/messages/casewright.investigation.results:Message'
    bindings:
      kafka:
        topic: casewright.investigation.results
        bindingVersion: 0.4.0
  casewright.internal.plan-requests:
    address: casewright.internal.plan-requests
    messages:
      RequestPlan:
        $ref: '#/components/messages/RequestPlan'
      ContinuePlan:
        $ref: '#/components/messages/ContinuePlan'
  casewright.internal.proposals:
    address: casewright.internal.proposals
    messages:
      PlanProposed:
        $ref: '#/components/messages/PlanProposed'
      PlanFailed:
        $ref: '#/components/messages/PlanFailed'
      PlanForgotten:
        $ref: '#/components/messages/PlanForgotten'
  casewright.internal.tool-commands:
    address: casewright.internal.tool-commands
    messages:
      CallTool:
        $ref: '#/components/messages/CallTool'
      ExecuteEffect:
        $ref: '#/components/messages/ExecuteEffect'
      ReleaseEffect:
        $ref: '#/components/messages/ReleaseEffect'
      SettleEffect:
        $ref: '#/components/messages/SettleEffect'
      Remember:
        $ref: '#/components/messages/Remember'
      StoreCase:
        $ref: '#/components/messages/StoreCase'
  casewright.internal.observations:
    address: casewright.internal.observations
    messages:
      ToolObserved:
        $ref: '#/components/messages/ToolObserved'
      EffectFinished:
        $ref: '#/components/messages/EffectFinished'
      EffectDelayed:
        $ref: '#/components/messages/EffectDelayed'
      CaseChanged:
        $ref: '#/components/messages/CaseChanged'
      FilesRead:
        $ref: '#/components/messages/FilesRead'
      RecordsChanged:
        $ref: '#/components/messages/RecordsChanged'
      CaseStored:
        $ref: '#/components/messages/CaseStored'
      MailChanged:
        $ref: '#/components/messages/MailChanged'
      CaseMailed:
        $ref: '#/components/messages/CaseMailed'
      LetterBounced:
        $ref: '#/components/messages/LetterBounced'
  casewright.internal.approval-requests:
    address: casewright.internal.approval-requests
    messages:
      RequestApproval:
        $ref: '#/components/messages/RequestApproval'
      WithdrawApproval:
        $ref: '#/components/messages/WithdrawApproval'
  casewright.internal.approvals:
    address: casewright.internal.approvals
    messages:
      ApprovalDecided:
        $ref: '#/components/messages/ApprovalDecided'
operations:
  casewright.dead-letters:
    action: send
    channel:
      $ref: '#/channels/casewright.dead-letters'
    messages:
    - $ref: '#/channels/casewright.dead-letters/messages/Message'
  casewright.investigation.requests:
    action: receive
    channel:
      $ref: '#/channels/casewright.investigation.requests'
    messages:
    - $ref: '#/channels/casewright.investigation.requests/messages/SubscribeMessage'
  casewright.investigation.results:
    action: send
    channel:
      $ref: '#/channels/casewright.investigation.results'
    messages:
    - $ref: '#/channels/casewright.investigation.results/messages/Message'
  orchestrator.send.plan-requests:
    action: send
    channel:
      $ref: '#/channels/casewright.internal.plan-requests'
    tags:
    - name: orchestrator
  agent-worker.receive.plan-requests:
    action: receive
    channel:
      $ref: '#/channels/casewright.internal.plan-requests'
    tags:
    - name: agent-worker
  agent-worker.send.proposals:
    action: send
    channel:
      $ref: '#/channels/casewright.internal.proposals'
    tags:
    - name: agent-worker
  orchestrator.receive.proposals:
    action: receive
    channel:
      $ref: '#/channels/casewright.internal.proposals'
    tags:
    - name: orchestrator
  orchestrator.send.tool-commands:
    action: send
    channel:
      $ref: '#/channels/casewright.internal.tool-commands'
    tags:
    - name: orchestrator
  tool-gateway.receive.tool-commands:
    action: receive
    channel:
      $ref: '#/channels/casewright.internal.tool-commands'
    tags:
    - name: tool-gateway
  tool-gateway.send.observations:
    action: send
    channel:
      $ref: '#/channels/casewright.internal.observations'
    tags:
    - name: tool-gateway
  orchestrator.receive.observations:
    action: receive
    channel:
      $ref: '#/channels/casewright.internal.observations'
    tags:
    - name: orchestrator
  orchestrator.send.approval-requests:
    action: send
    channel:
      $ref: '#/channels/casewright.internal.approval-requests'
    tags:
    - name: orchestrator
  approval.receive.approval-requests:
    action: receive
    channel:
      $ref: '#/channels/casewright.internal.approval-requests'
    tags:
    - name: approval
  approval.send.approvals:
    action: send
    channel:
      $ref: '#/channels/casewright.internal.approvals'
    tags:
    - name: approval
  orchestrator.receive.approvals:
    action: receive
    channel:
      $ref: '#/channels/casewright.internal.approvals'
    tags:
    - name: orchestrator
components:
  messages:
    casewright.dead-letters:Message:
      title: casewright.dead-letters:Message
      payload:
        $ref: '#/components/schemas/DeadLetterEvent'
      contentType: application/cloudevents+json
    casewright.investigation.requests:SubscribeMessage:
      title: casewright.investigation.requests:SubscribeMessage
      payload:
        $ref: '#/components/schemas/InvestigationRequest'
      headers:
        type: object
        properties:
          traceparent:
            type: string
    casewright.investigation.results:Message:
      title: casewright.investigation.results:Message
      payload:
        $ref: '#/components/schemas/ResultEvent'
      contentType: application/cloudevents+json
    RequestPlan:
      name: RequestPlan
      summary: Propose the next step. It holds all that the planner may know.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/RequestPlan'
    ContinuePlan:
      name: ContinuePlan
      summary: The `RequestPlan` that the worker has kept, with what has changed since.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/ContinuePlan'
    PlanProposed:
      name: PlanProposed
      summary: What the planner proposes to do next.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/PlanProposed'
    PlanFailed:
      name: PlanFailed
      summary: With `spent`, it is the granted call that has failed, and the run plans afresh.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/PlanFailed'
    PlanForgotten:
      name: PlanForgotten
      summary: This worker does not have the request that a `ContinuePlan` names. Send it in full.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/PlanForgotten'
    CallTool:
      name: CallTool
      summary: Make a read that the gate has allowed. `pack` is null until the case is opened.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/CallTool'
    ExecuteEffect:
      name: ExecuteEffect
      summary: Carry out an approved action. Repeating this repeats the answer, never the effect.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/ExecuteEffect'
    ReleaseEffect:
      name: ReleaseEffect
      summary: A person has found that an `unknown` effect did not happen, so its `once` key is free.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/ReleaseEffect'
    SettleEffect:
      name: SettleEffect
      summary: 'A person''s word on an effect with a `once` key: an `unknown` one was delivered, or they
        have'
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/SettleEffect'
    Remember:
      name: Remember
      summary: Keep these for later runs, in place of what the case's earlier runs left under their keys.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/Remember'
    StoreCase:
      name: StoreCase
      summary: Store the case that a request carries. The request has no run yet.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/StoreCase'
    ToolObserved:
      name: ToolObserved
      summary: A tool's answer, or its error.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/ToolObserved'
    EffectFinished:
      name: EffectFinished
      summary: How an approved effect has ended.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/EffectFinished'
    EffectDelayed:
      name: EffectDelayed
      summary: Why an approved effect has not ended yet.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/EffectDelayed'
    CaseChanged:
      name: CaseChanged
      summary: A stored case has a higher version, or is gone. What was concluded before is stale.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/CaseChanged'
    FilesRead:
      name: FilesRead
      summary: The last of a case's files has been read, so the case can be opened.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/FilesRead'
    RecordsChanged:
      name: RecordsChanged
      summary: 'How records stand after a change: for the list of cases, and for what rests on them.'
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/RecordsChanged'
    CaseStored:
      name: CaseStored
      summary: The request, without the case's fields, may now have its run.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/CaseStored'
    MailChanged:
      name: MailChanged
      summary: All of the case's mail that waits for a person. The latest `at` stands.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/MailChanged'
    CaseMailed:
      name: CaseMailed
      summary: A mail has become a new case, which is to be investigated.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/CaseMailed'
    LetterBounced:
      name: LetterBounced
      summary: A mail server took the letter, and another has sent it back.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/LetterBounced'
    RequestApproval:
      name: RequestApproval
      summary: Ask a person. It holds all that they need, so review works while other services are down.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/RequestApproval'
    WithdrawApproval:
      name: WithdrawApproval
      summary: Take a request back, also if this overtakes it.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/WithdrawApproval'
    ApprovalDecided:
      name: ApprovalDecided
      summary: The decision on an approval.
      headers:
        type: object
        required:
        - casewright-signature
        properties:
          casewright-signature:
            type: string
            description: KEY_ID:HEX, the HMAC-SHA256 of the topic's name, a newline and the value.
      payload:
        allOf:
        - $ref: '#/components/schemas/Envelope'
        - type: object
          properties:
            message:
              $ref: '#/components/schemas/ApprovalDecided'
  schemas:
    AgentView:
      description: One call of an agent.
      properties:
        id:
          description: Its name, and from the second call on `NAME#2`.
          title: Id
          type: string
        name:
          title: Name
          type: string
        parent:
          anyOf:
          - type: string
          - type: 'null'
          title: Parent
        status:
          anyOf:
          - enum:
            - success
            - insufficient
            - failed
            - unsafe
            type: string
          - enum:
            - running
            - cancelled
            type: string
          title: Status
        by:
          enum:
          - code
          - model
          title: By
          type: string
        models:
          items:
            type: string
          title: Models
          type: array
        steps:
          title: Steps
          type: integer
        tool_calls:
          description: With those of its children, like the two below.
          title: Tool Calls
          type: integer
        model_calls:
          title: Model Calls
          type: integer
        cost_usd:
          title: Cost Usd
          type: string
        errors:
          items:
            type: string
          title: Errors
          type: array
      required:
      - id
      - name
      - parent
      - status
      - by
      - models
      - steps
      - tool_calls
      - model_calls
      - cost_usd
      - errors
      title: AgentView
      type: object
    Answer:
      description: What a specialist says when it has finished.
      properties:
        status:
          default: success
          enum:
          - success
          - insufficient
          - failed
          - unsafe
          title: Status
          type: string
        output:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: A success must have one.
          title: Output
        confidence:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Confidence
        errors:
          default: []
          items:
            maxLength: 2000
            type: string
          maxItems: 100
          title: Errors
          type: array
        missing_information:
          default: []
          items:
            maxLength: 2000
            type: string
          maxItems: 100
          title: Missing Information
          type: array
        evidence_refs:
          default: []
          items:
            maxLength: 2000
            type: string
          maxItems: 500
          title: Evidence Refs
          type: array
        hand_to:
          default: []
          description: Who should take over. At most one.
          items:
            maxLength: 200
            minLength: 1
            type: string
          title: Hand To
          type: array
        restricted:
          default: []
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          title: Restricted
          type: array
      title: Answer
      type: object
    ApprovalDecided:
      description: The decision on an approval.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: approval_decided
          default: approval_decided
          title: Type
          type: string
        outcome:
          enum:
          - approved
          - rejected
          - expired
          title: Outcome
          type: string
        digest:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Of the action that the reviewer saw.
          title: Digest
        reviewer:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reviewer
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
        proof:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: For the gateway, if approved.
          title: Proof
        approvers:
          default: []
          description: Everyone whose vote in favour counted. `reviewer` cast the deciding vote.
          items:
            type: string
          title: Approvers
          type: array
        standing:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The id of the standing approval that decided, if no person did.
          title: Standing
      required:
      - tenant_id
      - run_id
      - approval_id
      - outcome
      title: ApprovalDecided
      type: object
    AskModel:
      description: The worker's request to have a model call and its greatest cost reserved.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: ask_model
          default: ask_model
          title: Action
          type: string
        grant:
          $ref: '#/components/schemas/Grant'
      required:
      - grant
      title: AskModel
      type: object
    Assignment:
      description: A handoff as a planner proposes it.
      properties:
        to_agent:
          maxLength: 200
          minLength: 1
          title: To Agent
          type: string
        reason:
          maxLength: 2000
          title: Reason
          type: string
        task:
          maxLength: 2000
          title: Task
          type: string
        state_summary:
          maxLength: 2000
          title: State Summary
          type: string
        input:
          additionalProperties: true
          description: It must fit the agent's input schema.
          title: Input
          type: object
        evidence_refs:
          default: []
          items:
            maxLength: 2000
            type: string
          maxItems: 500
          title: Evidence Refs
          type: array
        constraints:
          default: []
          items:
            maxLength: 2000
            type: string
          maxItems: 100
          title: Constraints
          type: array
        tools:
          anyOf:
          - items:
              maxLength: 200
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Narrows the agent's own.
          title: Tools
        budget:
          anyOf:
          - $ref: '#/components/schemas/Slice'
          - type: 'null'
          default: null
          description: Narrows the agent's own.
        attempt:
          default: 1
          description: Raised to ask again after a failure.
          minimum: 1
          title: Attempt
          type: integer
        code_only:
          default: false
          description: Use no model, whatever the run's contract.
          title: Code Only
          type: boolean
      required:
      - to_agent
      - reason
      - task
      - state_summary
      title: Assignment
      type: object
    Authority:
      description: What a planner may ask for. A goal grants nothing, and no planner can widen this.
      properties:
        allowed_tools:
          default: []
          items:
            type: string
          title: Allowed Tools
          type: array
        forbidden_effects:
          default: []
          items:
            type: string
          title: Forbidden Effects
          type: array
        page_images:
          default: false
          description: Whether a model may be shown pages.
          title: Page Images
          type: boolean
      title: Authority
      type: object
    AuthorityChanges:
      additionalProperties: false
      properties:
        tenant:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: If given, it must be the run's own.
          title: Tenant
        allowed_tools:
          anyOf:
          - items:
              maxLength: 200
              minLength: 1
              type: string
            maxItems: 200
            type: array
          - type: 'null'
          default: null
          title: Allowed Tools
        forbidden_effects:
          default: []
          description: Added to those that are forbidden already.
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 200
          title: Forbidden Effects
          type: array
        page_images:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Page Images
      title: AuthorityChanges
      type: object
    Basis:
      description: 'One look-up in the gateway''s records, and a fingerprint of what it found.


        The gateway repeats it before an effect, so a record that has since changed, gone or appeared

        makes the effect stale.'
      properties:
        kind:
          title: Kind
          type: string
        by:
          enum:
          - id
          - key
          title: By
          type: string
        value:
          title: Value
          type: string
        fingerprint:
          title: Fingerprint
          type: string
      required:
      - kind
      - by
      - value
      - fingerprint
      title: Basis
      type: object
    BudgetChanges-Input:
      additionalProperties: false
      properties:
        wall_clock_seconds:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 86400
            type: number
          - type: 'null'
          default: null
          title: Wall Clock Seconds
        model_calls:
          anyOf:
          - maximum: 200
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Model Calls
        tool_calls:
          anyOf:
          - maximum: 500
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Tool Calls
        cost_usd:
          anyOf:
          - maximum: 10000.0
            minimum: 0.0
            type: number
          - type: string
          - type: 'null'
          default: null
          title: Cost Usd
        context_tokens:
          anyOf:
          - maximum: 200000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          title: Context Tokens
      title: BudgetChanges
      type: object
    BudgetChanges-Output:
      additionalProperties: false
      properties:
        wall_clock_seconds:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 86400
            type: number
          - type: 'null'
          default: null
          title: Wall Clock Seconds
        model_calls:
          anyOf:
          - maximum: 200
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Model Calls
        tool_calls:
          anyOf:
          - maximum: 500
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Tool Calls
        cost_usd:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Cost Usd
        context_tokens:
          anyOf:
          - maximum: 200000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          title: Context Tokens
      title: BudgetChanges
      type: object
    Budgets:
      description: Every attempt counts, answered or not. The clock runs from admission to conclusion.
      properties:
        wall_clock_seconds:
          default: 360
          exclusiveMinimum: 0
          maximum: 86400
          title: Wall Clock Seconds
          type: number
        model_calls:
          default: 8
          minimum: 0
          title: Model Calls
          type: integer
        tool_calls:
          default: 12
          minimum: 0
          title: Tool Calls
          type: integer
        cost_usd:
          default: '2'
          title: Cost Usd
          type: string
        context_tokens:
          default: 12000
          description: Of each prompt.
          minimum: 1000
          title: Context Tokens
          type: integer
      title: Budgets
      type: object
    CallTool:
      description: Make a read that the gate has allowed. `pack` is null until the case is opened.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        step_id:
          title: Step Id
          type: string
        attempt:
          title: Attempt
          type: integer
        case_id:
          title: Case Id
          type: string
        agent:
          default: root
          description: The run's planner, or one of its children.
          title: Agent
          type: string
        not_after:
          description: 'Past this the orchestrator has tried again: drop it.'
          format: date-time
          title: Not After
          type: string
        type:
          const: call_tool
          default: call_tool
          title: Type
          type: string
        pack:
          anyOf:
          - type: string
          - type: 'null'
          title: Pack
        call:
          $ref: '#/components/schemas/ToolCall'
      required:
      - tenant_id
      - run_id
      - step_id
      - attempt
      - case_id
      - not_after
      - pack
      - call
      title: CallTool
      type: object
    CarriedCase:
      additionalProperties: false
      description: 'A case in a Kafka request. It is stored before the run begins, as `PUT` would store
        it.


        A repeated request stores nothing, so it cannot undo a later change. Use the case''s id as the

        Kafka key, so that its requests are stored in order. A run reads the case as it is when the run

        begins. A tenant''s cases are stored one at a time, so import thousands as a folder.


        If the fields are invalid (`invalid_case`) or the signature is wrong (`case_not_signed`),

        nothing is stored. Fix the request, and use a new `request_id`.'
      properties:
        pack:
          maxLength: 200
          minLength: 1
          title: Pack
          type: string
        fields:
          additionalProperties: true
          title: Fields
          type: object
        signature:
          description: Made with an API key that has the role `import`.
          pattern: ^[0-9a-f]{64}$
          title: Signature
          type: string
      required:
      - pack
      - fields
      - signature
      title: CarriedCase
      type: object
    CaseChanged:
      description: A stored case has a higher version, or is gone. What was concluded before is stale.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        case_id:
          title: Case Id
          type: string
        type:
          const: case_changed
          default: case_changed
          title: Type
          type: string
        version:
          title: Version
          type: integer
        gone:
          default: false
          title: Gone
          type: boolean
        ruling:
          anyOf:
          - enum:
            - close
            - reopen
            - do_not_contact
            - ask_again
            - not_duplicate
            - accept
            - refuse
            - waive
            - set_field
            - undo
            type: string
          - type: 'null'
          default: null
          title: Ruling
      required:
      - tenant_id
      - case_id
      - version
      title: CaseChanged
      type: object
    CaseMailed:
      description: A mail has become a new case, which is to be investigated.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        case_id:
          title: Case Id
          type: string
        type:
          const: case_mailed
          default: case_mailed
          title: Type
          type: string
        mail_id:
          title: Mail Id
          type: string
      required:
      - tenant_id
      - case_id
      - mail_id
      title: CaseMailed
      type: object
    CaseStored:
      description: The request, without the case's fields, may now have its run.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        request:
          $ref: '#/components/schemas/InvestigationRequest-Output'
        type:
          const: case_stored
          default: case_stored
          title: Type
          type: string
        refusal:
          anyOf:
          - $ref: '#/components/schemas/Fault'
          - type: 'null'
          default: null
          description: Why nothing was stored.
      required:
      - tenant_id
      - request
      title: CaseStored
      type: object
    Clarify:
      description: End the run with a question for the desk.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: clarify
          default: clarify
          title: Action
          type: string
        question:
          title: Question
          type: string
      required:
      - question
      title: Clarify
      type: object
    Conclude:
      description: End the investigation with this result.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: conclude
          default: conclude
          title: Action
          type: string
        result:
          additionalProperties: true
          title: Result
          type: object
      required:
      - result
      title: Conclude
      type: object
    Conflict:
      properties:
        conflict_id:
          title: Conflict Id
          type: string
        subject:
          title: Subject
          type: string
        agents_involved:
          items:
            type: string
          title: Agents Involved
          type: array
        description:
          title: Description
          type: string
        evidence_refs:
          items:
            type: string
          title: Evidence Refs
          type: array
        resolution_status:
          enum:
          - unresolved
          - resolved
          - escalated
          title: Resolution Status
          type: string
        entries:
          description: The findings that disagree.
          items:
            type: string
          title: Entries
          type: array
        dissent:
          description: Those of them that no decision has followed.
          items:
            type: string
          title: Dissent
          type: array
        resolved_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The entry of that decision.
          title: Resolved By
      required:
      - conflict_id
      - subject
      - agents_involved
      - description
      - evidence_refs
      - resolution_status
      - entries
      - dissent
      title: Conflict
      type: object
    ContinuePlan:
      description: The `RequestPlan` that the worker has kept, with what has changed since.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        step_id:
          title: Step Id
          type: string
        attempt:
          title: Attempt
          type: integer
        case_id:
          title: Case Id
          type: string
        agent:
          default: root
          description: The run's planner, or one of its children.
          title: Agent
          type: string
        not_after:
          description: 'Past this the orchestrator has tried again: drop it.'
          format: date-time
          title: Not After
          type: string
        type:
          const: continue_plan
          default: continue_plan
          title: Type
          type: string
        kept_as:
          title: Kept As
          type: string
        usage:
          $ref: '#/components/schemas/Usage'
        turn:
          title: Turn
          type: integer
        observations:
          description: Those that follow the earlier ones.
          items:
            $ref: '#/components/schemas/Observation'
          title: Observations
          type: array
      required:
      - tenant_id
      - run_id
      - step_id
      - attempt
      - case_id
      - not_after
      - kept_as
      - usage
      - turn
      - observations
      title: ContinuePlan
      type: object
    ContractChanges-Input:
      additionalProperties: false
      properties:
        authority:
          $ref: '#/components/schemas/AuthorityChanges'
          default:
            tenant: null
            allowed_tools: null
            forbidden_effects: []
            page_images: null
        budgets:
          $ref: '#/components/schemas/BudgetChanges-Input'
          default:
            wall_clock_seconds: null
            model_calls: null
            tool_calls: null
            cost_usd: null
            context_tokens: null
        termination:
          $ref: '#/components/schemas/TerminationChanges'
          default:
            max_replans: null
            no_progress_steps: null
            on_ambiguity: null
            model_seconds: null
            on_model_failure: null
        team:
          $ref: '#/components/schemas/TeamChanges'
          default:
            models: null
      title: ContractChanges
      type: object
    ContractChanges-Output:
      additionalProperties: false
      properties:
        authority:
          $ref: '#/components/schemas/AuthorityChanges'
          default:
            tenant: null
            allowed_tools: null
            forbidden_effects: []
            page_images: null
        budgets:
          $ref: '#/components/schemas/BudgetChanges-Output'
          default:
            wall_clock_seconds: null
            model_calls: null
            tool_calls: null
            cost_usd: null
            context_tokens: null
        termination:
          $ref: '#/components/schemas/TerminationChanges'
          default:
            max_replans: null
            no_progress_steps: null
            on_ambiguity: null
            model_seconds: null
            on_model_failure: null
        team:
          $ref: '#/components/schemas/TeamChanges'
          default:
            models: null
      title: ContractChanges
      type: object
    DeadLetter:
      description: "The `data` of a CloudEvent of type `casewright.dead-letter`. Its `code` is one of\
        \ these.\n\n- `invalid_json`, `invalid_request`, `request_too_large`: the request is malformed.\
        \ Fix it, and\n  publish it again.\n- `invalid_header`: the name of a request's header is not\
        \ UTF-8.\n- `unreadable_record`: one of Kafka's batches is damaged, or unpacks to more than 64\
        \ MiB.\n  Publish its records again.\n- `request_id_reused`: that `request_id` belongs to another\
        \ request.\n- `bad_signature`: an internal message is forged, or sender and receiver have different\
        \ keys.\n- `bad_proof`: no approval covers the effect, or the approval service and the gateway\
        \ have\n  different proof keys.\n- `invalid_message`, `invalid_action`, `message_too_large`: an\
        \ internal message breaks its\n  schema, or would exceed 1 MiB.\n- `approval_id_reused`, `approval_reused`:\
        \ an approval's id came again for another run or\n  action.\n- `unknown_run`, `unreadable_run`:\
        \ the run's stored state is missing or damaged.\n- `internal_error`: the service's log names the\
        \ fault."
      properties:
        code:
          title: Code
          type: string
        reason:
          title: Reason
          type: string
        topic:
          title: Topic
          type: string
        partition:
          anyOf:
          - type: integer
          - type: 'null'
          title: Partition
        offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Offset
        key_base64:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The record's key, if it had one.
          title: Key Base64
        headers_base64:
          additionalProperties:
            type: string
          title: Headers Base64
          type: object
        value_base64:
          description: The message's bytes.
          title: Value Base64
          type: string
        value_text:
          description: The first 4,096 of them as text, for a person to read.
          title: Value Text
          type: string
        truncated:
          description: Whether `value_base64` was cut to fit the broker.
          title: Truncated
          type: boolean
      required:
      - code
      - reason
      - topic
      - partition
      - offset
      - headers_base64
      - value_base64
      - value_text
      - truncated
      title: DeadLetter
      type: object
    DeadLetterEvent:
      description: A message that can never be handled, and why.
      properties:
        specversion:
          const: '1.0'
          default: '1.0'
          title: Specversion
          type: string
        id:
          title: Id
          type: string
        source:
          title: Source
          type: string
        time:
          format: date-time
          title: Time
          type: string
        datacontenttype:
          const: application/json
          default: application/json
          title: Datacontenttype
          type: string
        data:
          $ref: '#/components/schemas/DeadLetter'
        type:
          const: casewright.dead-letter
          default: casewright.dead-letter
          title: Type
          type: string
      required:
      - id
      - source
      - time
      - data
      title: DeadLetterEvent
      type: object
    Decision:
      properties:
        code:
          title: Code
          type: string
        explanation:
          title: Explanation
          type: string
      required:
      - code
      - explanation
      title: Decision
      type: object
    Delegate:
      description: Start these children side by side, and plan again when all have ended.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: delegate
          default: delegate
          title: Action
          type: string
        assignments:
          items:
            $ref: '#/components/schemas/Assignment'
          title: Assignments
          type: array
      required:
      - assignments
      title: Delegate
      type: object
    Draft:
      properties:
        subject:
          title: Subject
          type: string
        body:
          title: Body
          type: string
      required:
      - subject
      - body
      title: Draft
      type: object
    Effect:
      description: What a pack's rules want done after a conclusion. `channel` says who carries it out.
      properties:
        type:
          title: Type
          type: string
        channel:
          title: Channel
          type: string
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
        risk:
          default: low
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        once:
          anyOf:
          - maxLength: 500
            type: string
          - type: 'null'
          default: null
          description: At most one of a tenant's effects with this type and key ever happens.
          title: Once
        at_stake:
          anyOf:
          - $ref: '#/components/schemas/Money'
          - type: 'null'
          default: null
          description: What approval rules and money limits go by.
        must_be_read:
          default: false
          description: 'No standing approval covers it: a person decides.'
          title: Must Be Read
          type: boolean
        then:
          default: []
          description: Each is put forward once this one is delivered, in a run of its own.
          items:
            $ref: '#/components/schemas/Effect'
          title: Then
          type: array
      required:
      - type
      - channel
      - arguments
      title: Effect
      type: object
    EffectDelayed:
      description: Why an approved effect has not ended yet.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: effect_delayed
          default: effect_delayed
          title: Type
          type: string
        detail:
          title: Detail
          type: string
      required:
      - tenant_id
      - run_id
      - approval_id
      - detail
      title: EffectDelayed
      type: object
    EffectFinished:
      description: How an approved effect has ended.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: effect_finished
          default: effect_finished
          title: Type
          type: string
        outcome:
          enum:
          - delivered
          - failed
          - unknown
          - stale
          title: Outcome
          type: string
        detail:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Detail
        reconciled_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Who has reported, after a restore, that it was delivered since the backup.
          title: Reconciled By
        output:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: 'Of a write in mid-run: what its tool answered.'
          title: Output
      required:
      - tenant_id
      - run_id
      - approval_id
      - outcome
      title: EffectFinished
      type: object
    EffectView:
      properties:
        type:
          title: Type
          type: string
        approval_id:
          title: Approval Id
          type: string
        digest:
          title: Digest
          type: string
        status:
          enum:
          - pending
          - rejected
          - expired
          - stale
          - approved
          - delivered
          - failed
          - unknown
          title: Status
          type: string
        detail:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Detail
        replaces:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The approval that it is an edit of.
          title: Replaces
      required:
      - type
      - approval_id
      - digest
      - status
      title: EffectView
      type: object
    Envelope:
      description: 'An internal message''s value is `{"version", "id", "traceparent", "message"}`.


        Its Kafka key is the run''s id. If it has no run, the key is `TENANT/CASE` or the tenant''s id.
        A

        field with a default may be added at any time, and any other change raises `version`. A service

        that meets a newer version parks nothing, and waits until it is upgraded.'
      properties:
        version:
          title: Version
          type: integer
        id:
          title: Id
          type: string
        traceparent:
          anyOf:
          - type: string
          - type: 'null'
          title: Traceparent
        message:
          title: Message
      required:
      - version
      - id
      - traceparent
      - message
      title: Envelope
      type: object
    Escalate:
      description: Hand the case to a person.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: escalate
          default: escalate
          title: Action
          type: string
        reason:
          title: Reason
          type: string
      required:
      - reason
      title: Escalate
      type: object
    Evidence:
      description: 'A citation: a versioned reference such as `case://C-102@7`, and its content''s hash.'
      properties:
        ref:
          title: Ref
          type: string
        sha256:
          title: Sha256
          type: string
        page:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: Of a file, from 1.
          title: Page
        quote:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Words on that page.
          title: Quote
        restricted:
          default: []
          description: The clearances, such as `medical`, that are needed to see what it says.
          items:
            type: string
          title: Restricted
          type: array
      required:
      - ref
      - sha256
      title: Evidence
      type: object
    ExecuteEffect:
      description: Carry out an approved action. Repeating this repeats the answer, never the effect.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: execute_effect
          default: execute_effect
          title: Type
          type: string
        action:
          $ref: '#/components/schemas/SealedAction'
        proof:
          title: Proof
          type: string
      required:
      - tenant_id
      - run_id
      - approval_id
      - action
      - proof
      title: ExecuteEffect
      type: object
    Fault:
      description: Why a step failed. `retryable` separates "later" from "never".
      properties:
        code:
          title: Code
          type: string
        message:
          title: Message
          type: string
        retryable:
          default: false
          title: Retryable
          type: boolean
        retry_after_seconds:
          anyOf:
          - maximum: 86400
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Retry After Seconds
      required:
      - code
      - message
      title: Fault
      type: object
    Faults:
      description: The share of calls whose answer is replaced by a failure.
      properties:
        seed:
          default: 0
          maximum: 9007199254740992
          minimum: 0
          title: Seed
          type: integer
        tool_error:
          default: 0
          maximum: 1
          minimum: 0
          title: Tool Error
          type: number
        tool_timeout:
          default: 0
          maximum: 1
          minimum: 0
          title: Tool Timeout
          type: number
        model_error:
          default: 0
          maximum: 1
          minimum: 0
          title: Model Error
          type: number
      title: Faults
      type: object
    FilesRead:
      description: The last of a case's files has been read, so the case can be opened.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        case_id:
          title: Case Id
          type: string
        type:
          const: files_read
          default: files_read
          title: Type
          type: string
      required:
      - tenant_id
      - case_id
      title: FilesRead
      type: object
    Fingerprint:
      description: A planner as a worker would run it. It is the same for every case.
      properties:
        models:
          items:
            type: string
          title: Models
          type: array
        prompt:
          description: A digest of its instructions and of the code that uses them.
          title: Prompt
          type: string
      required:
      - models
      - prompt
      title: Fingerprint
      type: object
    Goal:
      properties:
        type:
          title: Type
          type: string
        success:
          title: Success
          type: string
      required:
      - type
      - success
      title: Goal
      type: object
    Grant:
      description: Leave to call this model once, for no more than this cost. Both are already counted.
      properties:
        model:
          title: Model
          type: string
        cost_usd:
          title: Cost Usd
          type: string
      required:
      - model
      - cost_usd
      title: Grant
      type: object
    Handoff:
      description: An assignment that the gate has allowed.
      properties:
        to_agent:
          maxLength: 200
          minLength: 1
          title: To Agent
          type: string
        reason:
          maxLength: 2000
          title: Reason
          type: string
        task:
          maxLength: 2000
          title: Task
          type: string
        state_summary:
          maxLength: 2000
          title: State Summary
          type: string
        input:
          additionalProperties: true
          description: It must fit the agent's input schema.
          title: Input
          type: object
        evidence_refs:
          default: []
          items:
            maxLength: 2000
            type: string
          maxItems: 500
          title: Evidence Refs
          type: array
        constraints:
          default: []
          items:
            maxLength: 2000
            type: string
          maxItems: 100
          title: Constraints
          type: array
        tools:
          anyOf:
          - items:
              maxLength: 200
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Narrows the agent's own.
          title: Tools
        budget:
          anyOf:
          - $ref: '#/components/schemas/Slice'
          - type: 'null'
          default: null
          description: Narrows the agent's own.
        attempt:
          default: 1
          description: Raised to ask again after a failure.
          minimum: 1
          title: Attempt
          type: integer
        code_only:
          default: false
          description: Use no model, whatever the run's contract.
          title: Code Only
          type: boolean
        handoff_id:
          title: Handoff Id
          type: string
        from_agent:
          title: From Agent
          type: string
        expected_output_schema:
          additionalProperties: true
          title: Expected Output Schema
          type: object
        return_to:
          title: Return To
          type: string
        created_at:
          format: date-time
          title: Created At
          type: string
        restricted:
          default: []
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          title: Restricted
          type: array
      required:
      - to_agent
      - reason
      - task
      - state_summary
      - handoff_id
      - from_agent
      - expected_output_schema
      - return_to
      - created_at
      title: Handoff
      type: object
    Image:
      properties:
        media_type:
          enum:
          - image/jpeg
          - image/png
          title: Media Type
          type: string
        base64:
          title: Base64
          type: string
      required:
      - media_type
      - base64
      title: Image
      type: object
    InvestigationRequest-Input:
      description: Investigate one case. One `request_id` in one tenant is one run.
      properties:
        request_id:
          maxLength: 200
          minLength: 1
          title: Request Id
          type: string
        tenant_id:
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          title: Tenant Id
          type: string
        case_id:
          maxLength: 200
          minLength: 1
          title: Case Id
          type: string
        notification_action:
          default: draft
          enum:
          - draft
          - send_after_approval
          - send
          title: Notification Action
          type: string
        mode:
          default: workflow
          enum:
          - workflow
          - agent
          - team
          - auto
          title: Mode
          type: string
        model:
          anyOf:
          - pattern: ^[a-z][a-z0-9/-]{1,39}:[!-~]{1,180}$
            type: string
          - type: 'null'
          default: null
          description: Instead of the worker's default.
          title: Model
        contract:
          anyOf:
          - $ref: '#/components/schemas/ContractChanges-Input'
          - type: 'null'
          default: null
          description: Narrows the run's contract.
        trial:
          anyOf:
          - $ref: '#/components/schemas/Trial'
          - type: 'null'
          default: null
        case:
          anyOf:
          - $ref: '#/components/schemas/CarriedCase'
          - type: 'null'
          default: null
      required:
      - request_id
      - tenant_id
      - case_id
      title: InvestigationRequest
      type: object
    InvestigationRequest-Output:
      description: Investigate one case. One `request_id` in one tenant is one run.
      properties:
        request_id:
          maxLength: 200
          minLength: 1
          title: Request Id
          type: string
        tenant_id:
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          title: Tenant Id
          type: string
        case_id:
          maxLength: 200
          minLength: 1
          title: Case Id
          type: string
        notification_action:
          default: draft
          enum:
          - draft
          - send_after_approval
          - send
          title: Notification Action
          type: string
        mode:
          default: workflow
          enum:
          - workflow
          - agent
          - team
          - auto
          title: Mode
          type: string
        model:
          anyOf:
          - pattern: ^[a-z][a-z0-9/-]{1,39}:[!-~]{1,180}$
            type: string
          - type: 'null'
          default: null
          description: Instead of the worker's default.
          title: Model
        contract:
          anyOf:
          - $ref: '#/components/schemas/ContractChanges-Output'
          - type: 'null'
          default: null
          description: Narrows the run's contract.
        trial:
          anyOf:
          - $ref: '#/components/schemas/Trial'
          - type: 'null'
          default: null
        case:
          anyOf:
          - $ref: '#/components/schemas/CarriedCase'
          - type: 'null'
          default: null
      required:
      - request_id
      - tenant_id
      - case_id
      title: InvestigationRequest
      type: object
    LetterBounced:
      description: A mail server took the letter, and another has sent it back.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        type:
          const: letter_bounced
          default: letter_bounced
          title: Type
          type: string
        approval_id:
          title: Approval Id
          type: string
        detail:
          title: Detail
          type: string
      required:
      - tenant_id
      - run_id
      - approval_id
      - detail
      title: LetterBounced
      type: object
    Listed:
      properties:
        case_id:
          title: Case Id
          type: string
        version:
          title: Version
          type: integer
        pack:
          title: Pack
          type: string
        gone:
          default: false
          title: Gone
          type: boolean
        closed:
          default: false
          title: Closed
          type: boolean
        name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Name
        words:
          default: ''
          title: Words
          type: string
      required:
      - case_id
      - version
      - pack
      title: Listed
      type: object
    MailChanged:
      description: All of the case's mail that waits for a person. The latest `at` stands.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        case_id:
          title: Case Id
          type: string
        type:
          const: mail_changed
          default: mail_changed
          title: Type
          type: string
        waiting:
          items:
            $ref: '#/components/schemas/WaitingMail'
          title: Waiting
          type: array
        at:
          format: date-time
          title: At
          type: string
      required:
      - tenant_id
      - case_id
      - waiting
      - at
      title: MailChanged
      type: object
    Memory:
      description: One with the scope `case` is recalled only on behalf of the case that it came from.
      properties:
        key:
          maxLength: 200
          minLength: 1
          title: Key
          type: string
        scope:
          enum:
          - case
          - tenant
          title: Scope
          type: string
        body:
          additionalProperties: true
          title: Body
          type: object
        restricted:
          default: []
          description: The clearances needed to see it.
          items:
            type: string
          title: Restricted
          type: array
      required:
      - key
      - scope
      - body
      title: Memory
      type: object
    ModelFailure:
      description: A call in this run that gave no answer.
      properties:
        model:
          title: Model
          type: string
        code:
          title: Code
          type: string
        message:
          title: Message
          type: string
        retryable:
          title: Retryable
          type: boolean
      required:
      - model
      - code
      - message
      - retryable
      title: ModelFailure
      type: object
    Money:
      properties:
        amount:
          title: Amount
          type: string
        currency:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Currency
      required:
      - amount
      title: Money
      type: object
    Note:
      description: What an agent wants written. The orchestrator makes a `WorkspaceEntry` of it.
      properties:
        entry_type:
          default: finding
          enum:
          - finding
          - evidence
          - assumption
          - question
          - decision
          - risk
          - draft
          title: Entry Type
          type: string
        content:
          maxLength: 2000
          title: Content
          type: string
        evidence_refs:
          default: []
          description: A finding or evidence must have some.
          items:
            maxLength: 2000
            type: string
          maxItems: 500
          title: Evidence Refs
          type: array
        confidence:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Confidence
        subject:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The question that it takes a stand on.
          title: Subject
        stance:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Two on one subject are a conflict.
          title: Stance
        supersedes:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: An entry of the same agent.
          title: Supersedes
        restricted:
          default: []
          description: The clearances needed to see it.
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          title: Restricted
          type: array
        scope:
          default: run
          description: Who may recall it after the run.
          enum:
          - run
          - case
          - tenant
          title: Scope
          type: string
      required:
      - content
      title: Note
      type: object
    Observation:
      description: 'A tool''s answer: an output or an error, never both.'
      properties:
        call:
          $ref: '#/components/schemas/ToolCall'
        observed_at:
          format: date-time
          title: Observed At
          type: string
        output:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          title: Output
        error:
          anyOf:
          - $ref: '#/components/schemas/Fault'
          - type: 'null'
          default: null
        evidence:
          default: []
          items:
            $ref: '#/components/schemas/Evidence'
          title: Evidence
          type: array
        basis:
          default: []
          items:
            $ref: '#/components/schemas/Basis'
          title: Basis
          type: array
        image:
          anyOf:
          - $ref: '#/components/schemas/Image'
          - type: 'null'
          default: null
          description: A planner is given only the latest two.
      required:
      - call
      - observed_at
      title: Observation
      type: object
    PlanFailed:
      description: With `spent`, it is the granted call that has failed, and the run plans afresh.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        step_id:
          title: Step Id
          type: string
        attempt:
          title: Attempt
          type: integer
        spent:
          anyOf:
          - $ref: '#/components/schemas/Spent'
          - type: 'null'
          default: null
          description: In every answer to a grant.
        type:
          const: plan_failed
          default: plan_failed
          title: Type
          type: string
        fault:
          $ref: '#/components/schemas/Fault'
        answers:
          default: []
          description: 'The granted call has answered after all: it is what followed that failed.'
          items:
            $ref: '#/components/schemas/Observation'
          title: Answers
          type: array
      required:
      - tenant_id
      - run_id
      - step_id
      - attempt
      - fault
      title: PlanFailed
      type: object
    PlanForgotten:
      description: This worker does not have the request that a `ContinuePlan` names. Send it in full.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        step_id:
          title: Step Id
          type: string
        attempt:
          title: Attempt
          type: integer
        type:
          const: plan_forgotten
          default: plan_forgotten
          title: Type
          type: string
      required:
      - tenant_id
      - run_id
      - step_id
      - attempt
      title: PlanForgotten
      type: object
    PlanProposed:
      description: What the planner proposes to do next.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        step_id:
          title: Step Id
          type: string
        attempt:
          title: Attempt
          type: integer
        spent:
          anyOf:
          - $ref: '#/components/schemas/Spent'
          - type: 'null'
          default: null
          description: In every answer to a grant.
        type:
          const: plan_proposed
          default: plan_proposed
          title: Type
          type: string
        proposal:
          oneOf:
          - $ref: '#/components/schemas/Read'
          - $ref: '#/components/schemas/Write'
          - $ref: '#/components/schemas/Conclude'
          - $ref: '#/components/schemas/Clarify'
          - $ref: '#/components/schemas/Escalate'
          - $ref: '#/components/schemas/Delegate'
          - $ref: '#/components/schemas/Report'
          - $ref: '#/components/schemas/Unusable'
          - $ref: '#/components/schemas/AskModel'
          title: Proposal
        answers:
          default: []
          description: What a model has just said, or that none would.
          items:
            $ref: '#/components/schemas/Observation'
          title: Answers
          type: array
        fingerprint:
          anyOf:
          - $ref: '#/components/schemas/Fingerprint'
          - type: 'null'
          default: null
        kept_as:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The id of the request's envelope, if a `ContinuePlan` may follow it.
          title: Kept As
      required:
      - tenant_id
      - run_id
      - step_id
      - attempt
      - proposal
      title: PlanProposed
      type: object
    Read:
      description: Make these reads, which do not depend on each other.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: read
          default: read
          title: Action
          type: string
        calls:
          items:
            $ref: '#/components/schemas/ToolCall'
          title: Calls
          type: array
        then:
          default: []
          description: The rest of a plan. It is checked with these, and not yet made.
          items:
            $ref: '#/components/schemas/ToolCall'
          title: Then
          type: array
      required:
      - calls
      title: Read
      type: object
    RecommendedAction:
      properties:
        type:
          title: Type
          type: string
        execution_policy:
          default: none
          enum:
          - human_approval_required
          - none
          title: Execution Policy
          type: string
        side_effect:
          const: none
          default: none
          title: Side Effect
          type: string
      required:
      - type
      title: RecommendedAction
      type: object
    RecordsChanged:
      description: 'How records stand after a change: for the list of cases, and for what rests on them.'
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        type:
          const: records_changed
          default: records_changed
          title: Type
          type: string
        cases:
          default: []
          items:
            $ref: '#/components/schemas/Listed'
          title: Cases
          type: array
        fingerprints:
          additionalProperties:
            type: string
          title: Fingerprints
          type: object
        by_case:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: By Case
        by_run:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: By Run
      required:
      - tenant_id
      title: RecordsChanged
      type: object
    Refusal:
      description: The gate's answer to a proposal that it does not allow.
      properties:
        check:
          title: Check
          type: string
        reason:
          title: Reason
          type: string
        turn:
          default: 0
          description: The turn whose proposal it answers.
          title: Turn
          type: integer
      required:
      - check
      - reason
      title: Refusal
      type: object
    ReleaseEffect:
      description: A person has found that an `unknown` effect did not happen, so its `once` key is free.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: release_effect
          default: release_effect
          title: Type
          type: string
      required:
      - tenant_id
      - run_id
      - approval_id
      title: ReleaseEffect
      type: object
    Remember:
      description: Keep these for later runs, in place of what the case's earlier runs left under their
        keys.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        type:
          const: remember
          default: remember
          title: Type
          type: string
        case_id:
          title: Case Id
          type: string
        pack:
          title: Pack
          type: string
        at:
          format: date-time
          title: At
          type: string
        memories:
          items:
            $ref: '#/components/schemas/Memory'
          title: Memories
          type: array
      required:
      - tenant_id
      - run_id
      - case_id
      - pack
      - at
      - memories
      title: Remember
      type: object
    Repeat:
      description: An earlier run's effect, as it stood when a later run wanted the same.
      properties:
        type:
          title: Type
          type: string
        approval_id:
          title: Approval Id
          type: string
        digest:
          title: Digest
          type: string
        status:
          enum:
          - pending
          - rejected
          - expired
          - stale
          - approved
          - delivered
          - failed
          - unknown
          title: Status
          type: string
        detail:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Detail
        replaces:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The approval that it is an edit of.
          title: Replaces
        run_id:
          title: Run Id
          type: string
      required:
      - type
      - approval_id
      - digest
      - status
      - run_id
      title: Repeat
      type: object
    Report:
      description: End a child, with this answer for its parent.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: report
          default: report
          title: Action
          type: string
        answer:
          $ref: '#/components/schemas/Answer'
      required:
      - answer
      title: Report
      type: object
    RequestApproval:
      description: Ask a person. It holds all that they need, so review works while other services are
        down.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: request_approval
          default: request_approval
          title: Type
          type: string
        case_id:
          title: Case Id
          type: string
        action:
          $ref: '#/components/schemas/SealedAction'
        result:
          $ref: '#/components/schemas/Result'
        requested_by:
          title: Requested By
          type: string
        expires_at:
          format: date-time
          title: Expires At
          type: string
        replaces:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The approval that this is an edit of.
          title: Replaces
        edited_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Edited By
        upload_until:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          default: null
          description: The letter has an upload link, which works until then.
          title: Upload Until
        standing:
          anyOf:
          - $ref: '#/components/schemas/StandingApproval'
          - type: 'null'
          default: null
          description: It stands in for a person, if the tenant's rules and its cap allow.
      required:
      - tenant_id
      - run_id
      - approval_id
      - case_id
      - action
      - result
      - requested_by
      - expires_at
      title: RequestApproval
      type: object
    RequestPlan:
      description: Propose the next step. It holds all that the planner may know.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        step_id:
          title: Step Id
          type: string
        attempt:
          title: Attempt
          type: integer
        case_id:
          title: Case Id
          type: string
        agent:
          default: root
          description: The run's planner, or one of its children.
          title: Agent
          type: string
        not_after:
          description: 'Past this the orchestrator has tried again: drop it.'
          format: date-time
          title: Not After
          type: string
        type:
          const: request_plan
          default: request_plan
          title: Type
          type: string
        pack:
          title: Pack
          type: string
        mode:
          enum:
          - workflow
          - agent
          - team
          - auto
          title: Mode
          type: string
        contract:
          $ref: '#/components/schemas/RunContract'
        usage:
          $ref: '#/components/schemas/Usage'
        observations:
          items:
            $ref: '#/components/schemas/Observation'
          title: Observations
          type: array
        refusals:
          default: []
          items:
            $ref: '#/components/schemas/Refusal'
          title: Refusals
          type: array
        turn:
          default: 0
          description: How many of its proposals were allowed or refused.
          title: Turn
          type: integer
        model:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The model that the request named.
          title: Model
        revoked_models:
          default: []
          items:
            type: string
          title: Revoked Models
          type: array
        model_failures:
          default: []
          description: Of each model, since its last answer in this run.
          items:
            $ref: '#/components/schemas/ModelFailure'
          title: Model Failures
          type: array
        grant:
          anyOf:
          - $ref: '#/components/schemas/Grant'
          - type: 'null'
          default: null
          description: Without one, no model may be called.
        seat:
          anyOf:
          - $ref: '#/components/schemas/Seat'
          - type: 'null'
          default: null
          description: In the mode `team`.
        wants_fingerprint:
          default: false
          description: The planner has a rollout.
          title: Wants Fingerprint
          type: boolean
      required:
      - tenant_id
      - run_id
      - step_id
      - attempt
      - case_id
      - not_after
      - pack
      - mode
      - contract
      - usage
      - observations
      title: RequestPlan
      type: object
    Result:
      additionalProperties: true
      description: A conclusion. Each pack adds fields of its own in a subclass.
      properties:
        decision:
          $ref: '#/components/schemas/Decision'
        recommended_action:
          $ref: '#/components/schemas/RecommendedAction'
        draft_notification:
          anyOf:
          - $ref: '#/components/schemas/Draft'
          - type: 'null'
          default: null
        evidence:
          items:
            $ref: '#/components/schemas/Evidence'
          title: Evidence
          type: array
        team:
          anyOf:
          - $ref: '#/components/schemas/TeamReport'
          - type: 'null'
          default: null
      required:
      - decision
      - recommended_action
      - evidence
      title: Result
      type: object
    ResultEvent:
      description: 'A run has stopped or begun to wait. These may repeat or reorder: see `revision`.'
      properties:
        specversion:
          const: '1.0'
          default: '1.0'
          title: Specversion
          type: string
        id:
          title: Id
          type: string
        source:
          title: Source
          type: string
        time:
          format: date-time
          title: Time
          type: string
        datacontenttype:
          const: application/json
          default: application/json
          title: Datacontenttype
          type: string
        data:
          $ref: '#/components/schemas/Run'
        type:
          const: casewright.investigation.result
          default: casewright.investigation.result
          title: Type
          type: string
        subject:
          description: The case's id.
          title: Subject
          type: string
        traceparent:
          title: Traceparent
          type: string
      required:
      - id
      - source
      - time
      - data
      - subject
      - traceparent
      title: ResultEvent
      type: object
    Run:
      properties:
        run_id:
          title: Run Id
          type: string
        request_id:
          title: Request Id
          type: string
        tenant_id:
          title: Tenant Id
          type: string
        case_id:
          title: Case Id
          type: string
        mode:
          enum:
          - workflow
          - agent
          - team
          - auto
          title: Mode
          type: string
        status:
          $ref: '#/components/schemas/Status'
        stop_reason:
          anyOf:
          - type: string
          - type: 'null'
          description: A stable code. Null while the run is at work.
          title: Stop Reason
        stop_detail:
          anyOf:
          - type: string
          - type: 'null'
          description: The reason in words, and what to do next.
          title: Stop Detail
        revision:
          description: Rises with every change. The highest stands.
          title: Revision
          type: integer
        trace_id:
          title: Trace Id
          type: string
        created_at:
          format: date-time
          title: Created At
          type: string
        updated_at:
          format: date-time
          title: Updated At
          type: string
        usage:
          $ref: '#/components/schemas/Usage'
        planner:
          anyOf:
          - type: string
          - type: 'null'
          description: Who made the last proposal, such as `workflow`.
          title: Planner
        models:
          description: The models that have answered.
          items:
            type: string
          title: Models
          type: array
        fallback:
          anyOf:
          - type: string
          - type: 'null'
          description: Why a model was given up, if one was.
          title: Fallback
        result:
          anyOf:
          - $ref: '#/components/schemas/Result'
          - type: 'null'
        effects:
          items:
            $ref: '#/components/schemas/EffectView'
          title: Effects
          type: array
        agents:
          default: []
          description: A team's, parents first.
          items:
            $ref: '#/components/schemas/AgentView'
          title: Agents
          type: array
        repeats:
          default: []
          description: What it did not queue again.
          items:
            $ref: '#/components/schemas/Repeat'
          title: Repeats
          type: array
        automatic:
          anyOf:
          - enum:
            - case_changed
            - effect_stale
            - reminder
            - escalation
            type: string
          - type: 'null'
          default: null
          description: Why it started by itself.
          title: Automatic
        requested_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Requested By
        settlement:
          anyOf:
          - $ref: '#/components/schemas/Settlement'
          - type: 'null'
          default: null
          description: A person has dealt with a run that needed one.
        trial:
          anyOf:
          - $ref: '#/components/schemas/Trial'
          - type: 'null'
          default: null
        removed:
          anyOf:
          - enum:
            - erased
            - retired
            type: string
          - type: 'null'
          default: null
          description: Only a tombstone is left of it, after an erasure or retention.
          title: Removed
      required:
      - run_id
      - request_id
      - tenant_id
      - case_id
      - mode
      - status
      - stop_reason
      - stop_detail
      - revision
      - trace_id
      - created_at
      - updated_at
      - usage
      - planner
      - models
      - fallback
      - result
      - effects
      title: Run
      type: object
    RunContract:
      properties:
        goal:
          $ref: '#/components/schemas/Goal'
        authority:
          $ref: '#/components/schemas/Authority'
        budgets:
          $ref: '#/components/schemas/Budgets'
          default:
            wall_clock_seconds: 360.0
            model_calls: 8
            tool_calls: 12
            cost_usd: '2'
            context_tokens: 12000
        termination:
          $ref: '#/components/schemas/Termination'
          default:
            max_replans: 2
            no_progress_steps: 3
            on_ambiguity: escalate
            step_seconds: 10.0
            step_attempts: 3
            model_seconds: 120.0
            on_model_failure: workflow
        team:
          $ref: '#/components/schemas/Staffing'
        instructions:
          default: ''
          description: The desk's own, for its models.
          title: Instructions
          type: string
      required:
      - goal
      - authority
      title: RunContract
      type: object
    SealedAction:
      description: An action's exact bytes. They are made once, and every service keeps them as they are.
      properties:
        text:
          title: Text
          type: string
      required:
      - text
      title: SealedAction
      type: object
    Seat:
      description: An agent's place in its team. All of it is within the agent's clearance.
      properties:
        name:
          title: Name
          type: string
        handoff:
          anyOf:
          - $ref: '#/components/schemas/Handoff'
          - type: 'null'
          description: Null for the team's supervisor.
        workspace:
          items:
            $ref: '#/components/schemas/WorkspaceEntry'
          title: Workspace
          type: array
        conflicts:
          items:
            $ref: '#/components/schemas/Conflict'
          title: Conflicts
          type: array
        uses_model:
          title: Uses Model
          type: boolean
      required:
      - name
      - handoff
      - workspace
      - conflicts
      - uses_model
      title: Seat
      type: object
    SettleEffect:
      description: 'A person''s word on an effect with a `once` key: an `unknown` one was delivered, or
        they have

        dealt by hand with one that did not go out.'
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: settle_effect
          default: settle_effect
          title: Type
          type: string
        case_id:
          title: Case Id
          type: string
        effect:
          $ref: '#/components/schemas/Effect'
        outcome:
          enum:
          - delivered
          - by_hand
          title: Outcome
          type: string
      required:
      - tenant_id
      - run_id
      - approval_id
      - case_id
      - effect
      - outcome
      title: SettleEffect
      type: object
    Settlement:
      properties:
        by:
          title: By
          type: string
        at:
          format: date-time
          title: At
          type: string
        note:
          title: Note
          type: string
      required:
      - by
      - at
      - note
      title: Settlement
      type: object
    Slice:
      description: The most that a child and its own children may spend of the run's one budget.
      properties:
        tool_calls:
          default: 12
          minimum: 0
          title: Tool Calls
          type: integer
        model_calls:
          default: 4
          minimum: 0
          title: Model Calls
          type: integer
        cost_usd:
          default: '0.75'
          title: Cost Usd
          type: string
      title: Slice
      type: object
    Spent:
      description: What became of a grant.
      properties:
        model:
          title: Model
          type: string
        calls:
          description: 0 if the model was not called after all.
          minimum: 0
          title: Calls
          type: integer
        cost_usd:
          default: '0'
          title: Cost Usd
          type: string
        input_tokens:
          default: 0
          minimum: 0
          title: Input Tokens
          type: integer
        output_tokens:
          default: 0
          minimum: 0
          title: Output Tokens
          type: integer
        estimated:
          default: false
          description: The provider reported no usage.
          title: Estimated
          type: boolean
        waited_seconds:
          default: 0
          description: For the provider's rate limit. The run's clock gets them back.
          minimum: 0
          title: Waited Seconds
          type: number
      required:
      - model
      - calls
      title: Spent
      type: object
    Staffing:
      properties:
        models:
          additionalProperties:
            type: string
          description: 'By agent: a model''s name, or `default`. The other agents are code.'
          title: Models
          type: object
      title: Staffing
      type: object
    StandingApproval:
      properties:
        id:
          title: Id
          type: string
        scope:
          description: The pack and planner, whose approvals share the daily cap.
          title: Scope
          type: string
        granted_by:
          title: Granted By
          type: string
        types:
          items:
            type: string
          title: Types
          type: array
        daily_cap:
          title: Daily Cap
          type: integer
        sample:
          description: The share that a person reviews afterwards.
          title: Sample
          type: number
      required:
      - id
      - scope
      - granted_by
      - types
      - daily_cap
      - sample
      title: StandingApproval
      type: object
    Status:
      enum:
      - RUNNING
      - WAITING_APPROVAL
      - SUCCEEDED
      - INSUFFICIENT_EVIDENCE
      - ESCALATED
      - INVALID_INPUT
      - PERMISSION_DENIED
      - RETRYABLE_ERROR
      - CANCELLED
      title: Status
      type: string
    StoreCase:
      description: Store the case that a request carries. The request has no run yet.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        request:
          $ref: '#/components/schemas/InvestigationRequest-Output'
        type:
          const: store_case
          default: store_case
          title: Type
          type: string
      required:
      - tenant_id
      - request
      title: StoreCase
      type: object
    SupervisorDecision:
      properties:
        final_status:
          enum:
          - ready_to_answer
          - needs_more_evidence
          - conflict_detected
          - requires_human_approval
          - failed
          title: Final Status
          type: string
        selected_findings:
          default: []
          description: Ids of entries in the workspace.
          items:
            maxLength: 2000
            type: string
          maxItems: 500
          title: Selected Findings
          type: array
        conflicts:
          default: []
          description: A conclusion names every unresolved one.
          items:
            maxLength: 2000
            type: string
          maxItems: 500
          title: Conflicts
          type: array
        next_agent:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          title: Next Agent
        rationale:
          maxLength: 2000
          title: Rationale
          type: string
      required:
      - final_status
      - rationale
      title: SupervisorDecision
      type: object
    TeamChanges:
      additionalProperties: false
      properties:
        models:
          anyOf:
          - additionalProperties:
              anyOf:
              - pattern: ^[a-z][a-z0-9/-]{1,39}:[!-~]{1,180}$
                type: string
              - const: default
                type: string
            maxProperties: 100
            propertyNames:
              maxLength: 200
              minLength: 1
            type: object
          - type: 'null'
          default: null
          title: Models
      title: TeamChanges
      type: object
    TeamReport:
      description: Made by the orchestrator from the workspace, never by a planner.
      properties:
        agents:
          items:
            $ref: '#/components/schemas/AgentView'
          title: Agents
          type: array
        workspace:
          items:
            $ref: '#/components/schemas/WorkspaceEntry'
          title: Workspace
          type: array
        conflicts:
          items:
            $ref: '#/components/schemas/Conflict'
          title: Conflicts
          type: array
        dissent:
          description: Ids of entries in `workspace`.
          items:
            type: string
          title: Dissent
          type: array
        missing_evidence:
          items:
            type: string
          title: Missing Evidence
          type: array
        supervisor:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
      required:
      - agents
      - workspace
      - conflicts
      - dissent
      - missing_evidence
      - supervisor
      title: TeamReport
      type: object
    Termination:
      properties:
        max_replans:
          default: 2
          description: Refusals that a planner may mend.
          minimum: 0
          title: Max Replans
          type: integer
        no_progress_steps:
          default: 3
          description: Plans in a row that may bring nothing new.
          minimum: 1
          title: No Progress Steps
          type: integer
        on_ambiguity:
          const: escalate
          default: escalate
          title: On Ambiguity
          type: string
        step_seconds:
          default: 10
          description: How long a step's first attempt may stay unanswered.
          exclusiveMinimum: 0
          title: Step Seconds
          type: number
        step_attempts:
          default: 3
          description: Attempts at one step.
          minimum: 1
          title: Step Attempts
          type: integer
        model_seconds:
          default: 120
          description: How long one model call may take.
          exclusiveMinimum: 0
          title: Model Seconds
          type: number
        on_model_failure:
          default: workflow
          description: Who takes over when no model answers.
          enum:
          - workflow
          - escalate
          title: On Model Failure
          type: string
      title: Termination
      type: object
    TerminationChanges:
      additionalProperties: false
      properties:
        max_replans:
          anyOf:
          - maximum: 100
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Max Replans
        no_progress_steps:
          anyOf:
          - maximum: 100
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: No Progress Steps
        on_ambiguity:
          anyOf:
          - const: escalate
            type: string
          - type: 'null'
          default: null
          title: On Ambiguity
        model_seconds:
          anyOf:
          - maximum: 3600
            minimum: 1
            type: number
          - type: 'null'
          default: null
          title: Model Seconds
        on_model_failure:
          anyOf:
          - enum:
            - workflow
            - escalate
            type: string
          - type: 'null'
          default: null
          title: On Model Failure
      title: TerminationChanges
      type: object
    ToolCall:
      properties:
        tool:
          title: Tool
          type: string
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
        slot:
          default: ''
          description: Its place in an agent's conversation. In another, the same call is made anew.
          maxLength: 64
          title: Slot
          type: string
      required:
      - tool
      title: ToolCall
      type: object
    ToolObserved:
      description: A tool's answer, or its error.
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        step_id:
          title: Step Id
          type: string
        attempt:
          title: Attempt
          type: integer
        type:
          const: tool_observed
          default: tool_observed
          title: Type
          type: string
        observation:
          $ref: '#/components/schemas/Observation'
      required:
      - tenant_id
      - run_id
      - step_id
      - attempt
      - observation
      title: ToolObserved
      type: object
    Trial:
      description: 'A run that only reads and concludes: no effect, memory, follow-up or place in a queue.'
      properties:
        kind:
          default: evaluation
          enum:
          - evaluation
          - shadow
          title: Kind
          type: string
        of:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The live run that a shadow is the twin of.
          title: Of
        faults:
          anyOf:
          - $ref: '#/components/schemas/Faults'
          - type: 'null'
          default: null
      title: Trial
      type: object
    Unusable:
      description: The model's reply makes no proposal. The gate refuses it, so the model hears why.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: unusable
          default: unusable
          title: Action
          type: string
        reason:
          title: Reason
          type: string
      required:
      - reason
      title: Unusable
      type: object
    Urgency:
      description: What a mail adds to its case's `Triage`, for as long as it waits for a person.
      properties:
        reasons:
          description: Such as `safety`.
          items:
            type: string
          minItems: 1
          title: Reasons
          type: array
        due:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Due
      required:
      - reasons
      title: Urgency
      type: object
    Usage:
      properties:
        model_calls:
          default: 0
          title: Model Calls
          type: integer
        tool_calls:
          default: 0
          title: Tool Calls
          type: integer
        cost_usd:
          default: '0'
          title: Cost Usd
          type: string
        input_tokens:
          default: 0
          title: Input Tokens
          type: integer
        output_tokens:
          default: 0
          title: Output Tokens
          type: integer
      title: Usage
      type: object
    WaitingMail:
      properties:
        mail_id:
          title: Mail Id
          type: string
        reason:
          title: Reason
          type: string
        since:
          format: date-time
          title: Since
          type: string
        urgency:
          anyOf:
          - $ref: '#/components/schemas/Urgency'
          - type: 'null'
          default: null
      required:
      - mail_id
      - reason
      - since
      title: WaitingMail
      type: object
    WithdrawApproval:
      description: 'Take a request back, also if this overtakes it.


        `expired` asks rather than tells: a decision made in time stands, and either way the approval

        service answers with `ApprovalDecided`.'
      properties:
        tenant_id:
          title: Tenant Id
          type: string
        run_id:
          title: Run Id
          type: string
        approval_id:
          title: Approval Id
          type: string
        type:
          const: withdraw_approval
          default: withdraw_approval
          title: Type
          type: string
        reason:
          enum:
          - cancelled
          - evidence_changed
          - expired
          - edited
          title: Reason
          type: string
      required:
      - tenant_id
      - run_id
      - approval_id
      - reason
      title: WithdrawApproval
      type: object
    WorkspaceEntry:
      properties:
        entry_type:
          default: finding
          enum:
          - finding
          - evidence
          - assumption
          - question
          - decision
          - risk
          - draft
          title: Entry Type
          type: string
        content:
          maxLength: 2000
          title: Content
          type: string
        evidence_refs:
          default: []
          description: A finding or evidence must have some.
          items:
            maxLength: 2000
            type: string
          maxItems: 500
          title: Evidence Refs
          type: array
        confidence:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Confidence
        subject:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The question that it takes a stand on.
          title: Subject
        stance:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Two on one subject are a conflict.
          title: Stance
        supersedes:
          anyOf:
          - maxLength: 200
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: An entry of the same agent.
          title: Supersedes
        restricted:
          default: []
          description: The clearances needed to see it.
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          title: Restricted
          type: array
        scope:
          default: run
          description: Who may recall it after the run.
          enum:
          - run
          - case
          - tenant
          title: Scope
          type: string
        entry_id:
          title: Entry Id
          type: string
        run_id:
          title: Run Id
          type: string
        author_agent:
          title: Author Agent
          type: string
        created_at:
          format: date-time
          title: Created At
          type: string
        superseded_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Superseded By
      required:
      - content
      - entry_id
      - run_id
      - author_agent
      - created_at
      title: WorkspaceEntry
      type: object
    Write:
      description: Make this call once a person has approved it, and plan again with its outcome.
      properties:
        by:
          default: workflow
          description: Which planner did the thinking.
          maxLength: 64
          title: By
          type: string
        reason_code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Reason Code
        rationale:
          anyOf:
          - maxLength: 300
            type: string
          - type: 'null'
          default: null
          title: Rationale
        risk:
          default: read_only
          description: It can raise code's, never lower it.
          enum:
          - read_only
          - low
          - medium
          - high
          title: Risk
          type: string
        context_cut:
          default: false
          description: The model was not shown everything.
          title: Context Cut
          type: boolean
        notes:
          default: []
          description: For a team's workspace. One that stands there already is not written again.
          items:
            $ref: '#/components/schemas/Note'
          maxItems: 100
          title: Notes
          type: array
        supervision:
          anyOf:
          - $ref: '#/components/schemas/SupervisorDecision'
          - type: 'null'
          default: null
        action:
          const: write
          default: write
          title: Action
          type: string
        call:
          $ref: '#/components/schemas/ToolCall'
      required:
      - call
      title: Write
      type: object
