from pathlib import Path


def test_a_claimant_is_asked_for_the_police_report(casewright_tenant):
    casewright_tenant.import_folder(Path(__file__).with_name("desk"))
    client = casewright_tenant.client

    run = client.investigate("M-1", notification_action="send_after_approval")
    assert run.result.decision.code == "MISSING_REQUIRED_DOCUMENTS"
    assert casewright_tenant.sent_mail() == []

    (approval,) = client.approvals_of(run)
    client.approve(approval, reviewer="ada")
    assert client.wait_for_run(run.run_id).status == "SUCCEEDED"

    (mail,) = casewright_tenant.sent_mail()
    assert "ida.cole@example.com" in mail["To"]
    assert "Police report" in mail.get_body(("plain",)).get_content()
