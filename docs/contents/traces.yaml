title: Traces
introduction: >
  The OpenTelemetry spans of a run. They hold ids, names and counts, and no case's contents unless you
  set `CASEWRIGHT_TRACE_PROMPTS`.
sections:
  Spans:
    - casewright_runtime.tracing.Tracer
    - casewright_orchestrator.telemetry.spans.Spans._end
    - casewright_orchestrator.telemetry.spans.Spans._tell_update
  Events:
    - casewright_orchestrator.telemetry.spans._add_events
  Model calls:
    - casewright_worker.models.telemetry.Telemetry.chat
    - casewright_worker.models.telemetry.Telemetry.record
