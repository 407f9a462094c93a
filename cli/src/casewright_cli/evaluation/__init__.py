"""What `eval`, `golden` and `adr` need beside `casewright_evaluation`."""
