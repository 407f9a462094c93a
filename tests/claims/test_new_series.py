from tests.end_to_end.outside import MISSING, Case, effects, write_desk
from tests.support.whole import Whole, import_desk, start, vote


def test_a_case_with_a_new_kind_of_id_leaves_waiting_letters_good(admin_url, tmp_path):
    with Whole(admin_url, tmp_path).running() as whole:
        tenant = whole.tenant("ours")
        import_desk(tenant, write_desk(tmp_path / "monday", [Case("K-106", MISSING)]))
        run = start(tenant, "K-106")
        approval = tenant.approval(run)

        cases = [Case("K-106", MISSING), Case("K-1000", MISSING)]
        import_desk(tenant, write_desk(tmp_path / "tuesday", cases))
        vote(tenant, approval)

        assert effects(tenant.ended(run)) == ["delivered"]
