"""Nothing that was proposed for a demo order outlives the demo, or reaches a real shop."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from deskhand.contracts.documents import Order
from deskhand.contracts.payloads import PerformAction
from deskhand.features.demo.content import demo_documents
from deskhand.features.demo.loading import load_demo
from deskhand.features.demo.removal import remove_demo
from deskhand.infra.store.documents import Collection
from deskhand.shell import Runtime
from deskhand_effects.agent import EffectsAgent
from deskhand_orchestrator.machine.deadlines import DeadlineTick
from deskhand_orchestrator.outdated_drafts import OutdatedDrafts
from tests.builders import claimed, refund
from tests.orchestrator.life import Life
from tests.shop import Shop

ORDER = demo_documents(Order)["BW-1001"]


@pytest.mark.parametrize("evidence", [{}, {"article": None}], ids=["with an article", "alone"])
async def test_a_proposed_refund_is_withdrawn_with_the_demo(database, evidence):
    real = ORDER.model_copy(update={"customer_id": "ann"})
    demos, users = (
        Life("Refund it", customer=order.customer_id).run(order=claimed(order), **evidence)
        for order in (ORDER, real)
    )
    tickets = [demos.ticket, users.ticket]
    await load_demo(database)
    drafts = OutdatedDrafts(database)
    await drafts.load()
    assert await drafts.outdated(tickets) == set()
    await remove_demo(database)
    assert await drafts.outdated(tickets) == {demos.ticket.id}
    approval = demos.approval()
    demos.apply(DeadlineTick(), draft_outdated=True)
    demos.apply(approval)
    assert (demos.ticket.stage, demos.ticket.context.draft) == ("needs_human", None)
    assert await drafts.outdated([demos.ticket]) == set()


@pytest.mark.parametrize(("demo", "state"), [(True, "done"), (False, "refused")])
async def test_the_real_shop_is_never_asked_about_a_demo_order(database, deployment, demo, state):
    await Collection(database, Order).put([ORDER])
    now = datetime.now(UTC)
    task = PerformAction(action=refund(ORDER), asked_at=now, approved_at=now)
    async with Shop().running() as shop:
        settings = deployment.settings(
            demo=demo, shop={"actions_url": shop.settings["actions_url"]}
        )
        runtime = Runtime(settings)
        try:
            job = SimpleNamespace(conversation_id="a" * 32, task=task)
            settled = await EffectsAgent(runtime)._settle(job)
        finally:
            await runtime.database.close()
    assert (settled.effect.state, shop.booked) == (state, [])
