title: The local stack
introduction: >
  What `up`, `demo` and `investigate` keep in a [home](../operating.md#homes), which servers they
  start, and when they reuse results.
sections:
  The home:
    - casewright_cli.stack.home
    - casewright_cli.stack.connection.home_stack
    - casewright_cli.demos.sandbox.staged
  endpoints.json:
    - casewright_cli.stack.home.Endpoints
  The development key:
    - casewright_runtime.roles.DEV_KEY
    - casewright_cli.stack.bundled.SAMPLES_TENANT
  The servers:
    - casewright_cli.servers.postgres
    - casewright_cli.servers.private_kafka.PrivateKafka
    - casewright_cli.servers.jaeger
  Investigating again:
    - casewright_cli.reuse.last_runs.LastRuns
    - casewright_cli.reuse.fingerprints.of_request
    - casewright_cli.reuse.last_runs.is_reusable
    - casewright_cli.reuse.last_runs.LastRuns.keep
    - casewright_cli.reuse.last_runs.NOTES_MAX
