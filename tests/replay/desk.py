"""A small claims desk, with variants of its policies."""

POLICIES = """
- id: boat
  version: "1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Loss statement}
    - {code: HARBOUR_REPORT, name: Harbour master report}
    - {code: REPAIR_ESTIMATE, name: Repair estimate, when: {amount: {gt: 5000}}}
- id: boat
  version: "1-lake"
  effective_from: 2026-06-01
  regions: [lake]
  required_documents:
    - {code: LOSS_STATEMENT, name: Loss statement}
"""
LOWER = POLICIES.replace("gt: 5000", "gt: 2000")
HIGHER = POLICIES.replace("gt: 5000", "gt: 8000")
MOVED = POLICIES.replace("2026-01-01", "2026-02-01").replace("[lake]", "[lake, coast]")
TOWED = POLICIES.replace("amount: {gt: 5000}", "towed: true")

_BOTH = "LOSS_STATEMENT;HARBOUR_REPORT"
_CASES = {
    "small": f"open,2026-03-14,coast,900,Y,{_BOTH}",
    "middling": f"open,2026-03-14,coast,3000,N,{_BOTH}",
    "lacking": "open,2026-03-14,coast,3000,N,LOSS_STATEMENT",
    "estimated": f"open,2026-03-14,coast,3000,N,{_BOTH};REPAIR_ESTIMATE",
    "large": f"open,2026-03-14,coast,7000,Y,{_BOTH}",
    "closed": f"closed,2026-03-14,coast,3000,N,{_BOTH}",
    "early": f"open,2026-01-10,coast,900,N,{_BOTH}",
    "summer": "open,2026-07-01,coast,900,N,LOSS_STATEMENT",
}
CASE_IDS = list(_CASES)


def write_desk(folder, policies=POLICIES):
    rows = [f"{name},boat,{name}@example.org,{cells}" for name, cells in _CASES.items()]
    header = "case_id,policy_id,claimant_email,status,incident_date,region,amount,towed"
    folder.mkdir(exist_ok=True)
    (folder / "cases.csv").write_text("\n".join([f"{header},received_documents", *rows]))
    (folder / "policies.yaml").write_text(policies)
    return folder


def decided(result):
    return result["decision"]["code"], sorted(each["code"] for each in result["missing_documents"])


def changed_reads(answer):
    return answer["after"]["decision"], answer["after"]["missing_documents"]
