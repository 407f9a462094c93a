title: The Python client
introduction: |
  [Connect your own systems](../integration.md) shows the client at work. Import `Client`, `AsyncClient` and
  `verify_webhook` from `casewright`. The answers are Pydantic models from `casewright.types`.
  
  The signatures below are those of `AsyncClient`. `Client` has the same methods without `async`, and its
  lists are plain iterators. Either kind of list fetches page after page.
python: true
sections:
  Clients:
    - casewright.client.Client
    - casewright.client.AsyncClient
  Cases:
    - casewright.client._Methods.put_case
    - casewright.client._Methods.get_case
    - casewright.client._Methods.get_standing
    - casewright.client._Methods.list_cases
    - casewright.client._Methods.assign
    - casewright.client._Methods.set_deadline
  States and web hooks:
    - casewright.client._Methods.state_changes
    - casewright.client._Methods.set_state_webhook
    - casewright.client._Methods.get_state_webhook
    - casewright.webhooks.verify_webhook
  Files:
    - casewright.client._Methods.add_file
    - casewright.client._Methods.get_files
    - casewright.client._Methods.read_file
    - casewright.client._Methods.correct_file
    - casewright.client._Methods.export_case
  Investigations:
    - casewright.client._Methods.investigate
    - casewright.client._Methods.investigate_many
    - casewright.client._Methods.write_letter
    - casewright.client._Methods.list_actions
    - casewright.client._Methods.propose_action
    - casewright.client._Methods.get_run
    - casewright.client._Methods.list_runs
    - casewright.client._Methods.wait_for_run
    - casewright.client._Methods.cancel_run
    - casewright.client._Methods.resume_run
  Approvals:
    - casewright.client._Methods.approvals_of
    - casewright.client._Methods.get_approval
    - casewright.client._Methods.list_approvals
    - casewright.client._Methods.approve
    - casewright.client._Methods.reject
    - casewright.client._Methods.edit_and_approve
  Rulings:
    - casewright.client._Methods.rule
    - casewright.client._Methods.get_rulings
  Any other route:
    - casewright.client._Methods.call
    - casewright.client._Methods.get
    - casewright.client._Methods.items
    - casewright.client._Methods.download
  Errors:
    - casewright.errors.CasewrightError
    - casewright.errors.Unreachable
    - casewright.errors.StillWaiting
    - casewright.errors.BadWebhook
    - casewright.errors.ApiError
    - casewright.errors.InvalidRequest
    - casewright.errors.NotAllowed
    - casewright.errors.NotFound
    - casewright.errors.Conflict
    - casewright.errors.Unavailable
  pytest fixtures:
    - casewright_testing.fixtures.casewright_tenant
    - casewright_testing.stack.Tenant
    - casewright_testing.fixtures.casewright_stack
    - casewright_testing.stack.Stack
    - casewright_testing.fixtures.casewright_settings
    - casewright_testing.fixtures.casewright_postgres
    - casewright_testing.fixtures.casewright_kafka
