from deskhand.autonomy.earned import Earned
from deskhand.contracts.payloads import DraftScored
from tests.builders import NOON
from tests.orchestrator.life import Life


def test_complaints_bring_more_audits_and_leave_the_bound_and_the_trust_alone():
    reviewed, complained = Life(autonomy="off").run(), Life().run()
    reviewed.apply(reviewed.approval())
    complained.write("That did not help")
    [right], [complaint] = (life.all_said(DraftScored) for life in (reviewed, complained))
    earned = Earned(0.05)
    for _ in range(100):
        earned.add(right.verdict)
    proof = earned.proof(right.verdict.method, NOON)
    before = (proof.bound, earned.trust, dict(earned.last_verified))
    earned.add(complaint.verdict)
    assert (proof.bound, earned.trust, earned.last_verified) == before
    assert proof.audit_share(0.05) == 0.3
    for _ in range(2):
        earned.add(right.verdict)
    assert proof.audit_share(0.05) == 0.05
