"""Every `code` that the HTTP API answers with. The OpenAPI documents and the manual list them."""

# Each has a status, the codes that share a cause, and that cause.
ERROR_CODES = (
    (400, "bad_request", "The body cannot be read."),
    (401, "invalid_api_key", "The key is missing, unknown or revoked."),
    (
        401,
        "invalid_signature",
        "The web hook's signature is missing or wrong, or its time is over five minutes off.",
    ),
    (403, "role_required", "The key lacks the role."),
    (403, "clearance_required", "The reviewer is not cleared for a restricted file."),
    (
        403,
        "PERMISSION_DENIED",
        "`notification_action` is `send`. Or `contract` would widen the run's.",
    ),
    (
        403,
        "account_required reviewer_role_required reviewer_disabled requester_may_not_approve "
        "over_money_limit",
        "The rules or the account forbid this vote.",
    ),
    (403, "not_for_bulk", "In a bulk outcome: it is not a low-risk mail."),
    (
        404,
        "case_not_found case_not_investigated run_not_found approval_not_found mail_not_found",
        "No such thing in this tenant.",
    ),
    (
        404,
        "settings_version_not_found logo_not_found",
        "There is no such version of the settings, or no such logo.",
    ),
    (404, "not_found", "There is no such route."),
    (
        404,
        "file_not_found page_not_found",
        "The case has no such file, or the page has no picture.",
    ),
    (
        404,
        "pack_not_found rollout_not_found sample_not_found",
        "There is no such pack or rollout, or the approval was not drawn for review.",
    ),
    (
        404,
        "reviewer_not_found version_not_found",
        "There is no such account, or no such version of the approval rules.",
    ),
    (405, "method_not_allowed", "The route does not take this method."),
    (409, "request_id_reused", "The `Idempotency-Key` was used for another request."),
    (409, "effect_commanded run_stopped", "Too late to cancel."),
    (
        409,
        "not_resumable budget_needed emergency_stop tenant_revoked nothing_to_settle which_effect",
        "`resume` does not fit the run.",
    ),
    (
        409,
        "no_draft already_put_forward already_queued cannot_act",
        "`send` has nothing to submit for approval.",
    ),
    (
        409,
        "approval_not_waiting digest_mismatch nothing_to_settle",
        "`edits` or `settle` does not fit the run.",
    ),
    (409, "contact_forbidden", "A ruling forbids a letter to this customer."),
    (409, "case_changed", "The case changed while a ruling was checked. Look, and send it again."),
    (
        409,
        "mail_changed mail_has_a_case mail_has_no_case case_exists",
        "The step does not fit the mail as it is now.",
    ),
    (409, "action_refused", "The records do not allow the action. `detail` says why."),
    (
        409,
        "changes_differ settings_changed",
        "The desk has changed since the `expect` or `settings_version` that was given.",
    ),
    (409, "digest_mismatch", "The decision is about another action."),
    (409, "approval_already_decided", "It was decided the other way."),
    (
        409,
        "approval_expired approval_stale",
        "Too late. Investigate the case again, or review the edit that replaced it.",
    ),
    (
        409,
        "webhook_id_reused",
        "That `webhook-id` has brought another decision in the last 30 days.",
    ),
    (
        409,
        "rollout_exists not_the_next_stage not_a_lower_stage already_reviewed",
        "The step does not fit the rollout as it is now.",
    ),
    (
        409,
        "gates_not_met vetoed",
        "The planner may not be promoted yet. `detail` says what is lacking.",
    ),
    (
        409,
        "effect_under_way effect_unknown",
        "The case cannot be erased until its effect has ended or is settled.",
    ),
    (
        409,
        "run_erased run_retired trial_run",
        "Nothing can be done with a run that is erased, retired or only a trial.",
    ),
    (409, "pack_not_installed", "The run's pack is no longer installed."),
    (409, "bad_checkpoint", "The page of the audit checkpoint does not verify."),
    (409, "import_overtaken", "Another import removed data that this one needs. Repeat it."),
    (409, "held_by_another_pack", "The tenant has another pack's record with that id."),
    (409, "reviewer_disabled", "The account is disabled."),
    (409, "rules_changed", "The approval rules were changed meanwhile. Read them again."),
    (413, "body_too_large", "The body is over its size limit."),
    (413, "export_too_large", "The case is too large for one archive."),
    (422, "invalid_request", "`detail` names the field."),
    (422, "url_refused", "A state web hook may not lead there."),
    (422, "ruling_refused", "The ruling does not fit the case. `detail` says why."),
    (422, "letters_not_available", "The case's pack takes no letter from a person."),
    (422, "letter_refused", "The letter says that something has happened, which has not."),
    (
        422,
        "unknown_action invalid_fields",
        "The case's pack has no such action, or its fields do not fit.",
    ),
    (
        422,
        "edit_refused",
        "The gate refuses the edited mail, and the original still waits. `detail` says why.",
    ),
    (422, "mode_not_available", "The case's pack has no such mode."),
    (422, "unknown_agent", "`contract` gives a model to an agent that the team lacks."),
    (422, "model_not_configured", "The mode needs a model. `detail` says what to set."),
    (422, "bad_input", "A folder cannot be imported. `problems` lists the faults."),
    (422, "unknown_pack unrecognised_folder ambiguous_folder", "No single pack fits the folder."),
    (
        422,
        "not_offered_by_pack",
        "The pack takes no single case, or has no settings for the console.",
    ),
    (422, "files_missing hash_mismatch", "Upload the file again."),
    (
        422,
        "standing_approval_needed not_routine",
        "Narrow autonomy needs a standing approval, which can cover only routine mail.",
    ),
    (422, "correction_refused", "The correction does not fit the file. `detail` says why."),
    (429, "too_many_requests", "Repeat after `Retry-After`."),
    (500, "internal_error", "The service's log names the fault."),
    (500, "file_damaged", "The bucket lacks the file, or has other bytes. Send it again."),
    (502, "bad_gateway", "The approval service got no usable answer from another service."),
    (503, "unavailable", "PostgreSQL, Kafka or the bucket is down. Repeat after `Retry-After`."),
    (504, "edit_waiting", "The edit is accepted, but not approved yet."),
)


def error_table() -> str:
    rows = (
        f"| {status} | `{codes.replace(' ', '`, `')}` | {cause} |"
        for status, codes, cause in ERROR_CODES
    )
    return "\n".join(["| Status | `code` | Cause |", "|---|---|---|", *rows])
