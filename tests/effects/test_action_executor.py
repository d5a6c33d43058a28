import asyncio
from datetime import UTC, datetime

import pytest

from deskhand.contracts.payloads import PerformAction
from deskhand.features.shop.action_journal import ActionJournal
from deskhand.features.shop.http_client import shop_http_client
from deskhand.features.shop.order_source import OrderSource
from deskhand.infra.settings import Policy
from deskhand_effects.action_executor import ActionExecutor
from deskhand_effects.shop_client import ShopClient
from tests.builders import NOON, order, refund
from tests.harness import background, eventually
from tests.shop import Shop

REFUND = refund(order())


@pytest.fixture
async def shop():
    async with Shop().running() as shop:
        shop.orders = [order(), order("OLD", age=40), order("BOBS", customer_id="bob")]
        yield shop


@pytest.fixture
def settle(database, shop):
    """Asks as the orchestrator does, each time of a new replica, until there is an outcome."""
    limit = {"currency": "USD", "refund": {"automatic_up_to": 50}}
    policy = Policy(shop=shop.settings | {"timeout": 0.5}, after_sales=limit)

    async def settle(ticket="first", action=REFUND, approved_at=NOON, **fields):
        task = PerformAction(action=action, asked_at=NOON, approved_at=approved_at, **fields)
        shop_client = ShopClient(shop_http_client(policy.shop), shop.settings["actions_url"])
        executor = ActionExecutor(
            ActionJournal(database), OrderSource(database, policy.shop), shop_client, policy
        )

        async def outcome():
            effect = await executor.settle(ticket, task)
            return effect.state != "pending" and effect

        return await eventually(outcome)

    return settle


async def test_many_tickets_and_replicas_at_once_make_one_refund(settle, shop):
    effects = await asyncio.gather(*(settle(f"ticket-{n % 3}") for n in range(6)))
    assert sorted(effect.state for effect in effects) == ["done"] * 2 + ["refused"] * 4
    replacement = REFUND.model_copy(update={"kind": "replacement"})
    assert (await settle("later", replacement)).state == "refused"
    assert shop.booked == [REFUND.model_dump(mode="json")]


@pytest.mark.parametrize("fault", ["drop before", "drop after", "hang", "crash", "busy", "blank"])
async def test_an_unclear_answer_is_reconciled(settle, shop, fault):
    shop.faults.append(fault)
    assert ((await settle()).state, len(shop.booked)) == ("done", 1)


async def test_a_replica_that_dies_during_the_call_leaves_enough_to_reconcile(settle, shop):
    shop.faults.append("hang")
    async with background(settle()):
        await eventually(lambda: shop.booked)
    assert ((await settle()).state, len(shop.booked)) == ("done", 1)


async def test_what_cannot_be_reconciled_is_repeated_only_on_a_persons_word(settle, shop):
    shop.can_look_up = False
    shop.faults.append("drop after")
    outcomes = [
        await settle(),
        await settle(),
        await settle("other", approved_at=datetime.now(UTC)),
    ]
    assert ({effect.state for effect in outcomes}, len(shop.booked)) == ({"unknown"}, 1)
    repeated = await settle("other", approved_at=datetime.now(UTC), mandate="repeat")
    assert (repeated.state, len(shop.keys), len(set(shop.keys))) == ("done", 2, 1)


async def test_what_was_done_by_hand_is_not_done_again(settle, shop):
    assert (await settle(mandate="record")).state == "done"
    assert ((await settle("other")).state, shop.booked) == ("refused", [])


async def test_a_withdrawal_also_stops_an_earlier_request_that_comes_late(settle, shop):
    outcomes = [await settle(mandate="withdraw"), await settle()]
    assert ({effect.state for effect in outcomes}, shop.booked) == ({"refused"}, [])


async def test_a_refusal_stands_until_a_person_approves_again(settle, shop):
    shop.faults.append("refuse")
    assert "Card expired" in (await settle()).detail
    assert ((await settle()).state, shop.booked) == ("refused", [])
    assert (await settle(approved_at=datetime.now(UTC))).state == "done"


async def test_within_the_limit_it_still_needs_the_customers_confirmation(settle, shop):
    shop.orders.append(cheap := order("CHEAP", amount=20))
    refused = await settle(action=refund(cheap), approved_at=None)
    assert (refused.detail, shop.booked) == ("The customer has not confirmed it.", [])
    assert (await settle(action=refund(cheap), approved_at=None, confirmed=True)).state == "done"


async def test_no_proposal_gets_past_the_policy(settle, shop):
    for action, approval, cause in [
        (REFUND, None, "approval"),
        (refund(order(amount=790)), NOON, "amount"),
        (refund(order("OLD")), NOON, "window"),
        (refund(order("BOBS")), NOON, "no such order"),
    ]:
        effect = await settle(action=action, approved_at=approval)
        assert (effect.state, cause in effect.detail) == ("refused", True)
    assert shop.booked == []
