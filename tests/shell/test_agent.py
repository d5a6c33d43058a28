import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from deskhand.contracts import payloads
from deskhand.infra.bus import TracedEnvelope
from deskhand.shell import Consult, Propose
from tests import scripted
from tests.builders import TRACEPARENT, classified, drafted, envelope, inquiry
from tests.harness import background, eventually


class Moody(scripted.Intent):
    def can_handle(self, task):
        return 0 if task.inquiry.text == "decline" else 1

    def answer(self, job):
        match job.task.inquiry.text, job.advice:
            case "raise", _:
                raise RuntimeError("secret ticket text")
            case "cancel", _:
                raise asyncio.CancelledError
            case "invalid", _:
                return classified(confidence=93)
            case "off topic", _:
                return drafted()
            case "consult", None:
                return Consult("history", payloads.RecallCustomer(customer_id="c1"))
            case "consult", payloads.Failed(code=code):
                return classified(code)
            case "consult", advice:
                return classified(advice.tickets[0].text)
            case "propose", _:
                return Propose(classified(), payloads.IntentProposed(intent=classified("b").intent))
            case text, _:
                return classified(text)


class Rememberer(scripted.Scripted):
    name, tasks = "history", (payloads.RecallCustomer,)

    def answer(self, job):
        return payloads.CustomerRecalled(tickets=(payloads.EarlierTicket(id="1", text="printer"),))


def task(text, seconds=60, waited=0, attempt=1):
    return envelope(
        payloads.ClassifyIntent(inquiry=inquiry(text), attempt=attempt),
        sender="orchestrator",
        to="intent",
        conversation_id="c" * 32,
        timestamp=datetime.now(UTC) - timedelta(seconds=waited),
        reply_by=datetime.now(UTC) + timedelta(seconds=seconds),
    )


@asynccontextmanager
async def receiving(deployment, *tasks, agents=(Moody, Rememberer), **settings):
    """What the orchestrator hears when it sends these tasks."""
    received = []

    async def hear(batch):
        received.extend(delivery.envelope for delivery in batch)

    async with deployment.running(*agents, **settings) as client:
        bus = client.host.runtime.bus
        await bus.send(TracedEnvelope(task, TRACEPARENT) for task in tasks)
        async with background(bus.receive("orchestrator", hear)):
            yield received


async def test_each_task_in_a_batch_fails_alone_and_says_why(deployment):
    texts = ["fine", "raise", "invalid", "off topic", "decline", "also fine"]
    tasks = [task("expired", seconds=-1), *map(task, texts)]
    async with receiving(deployment, *tasks) as received:
        await eventually(lambda: len(received) >= len(texts))
    assert [answer.in_reply_to for answer in received] == [task.msg_id for task in tasks[1:]]
    fine, raised, invalid, off_topic, declined, also_fine = (answer.payload for answer in received)
    assert (fine.intent.label, also_fine.intent.label) == ("fine", "also fine")
    assert (raised.code, raised.detail) == ("agent_error", "RuntimeError")
    assert (invalid.code, invalid.detail.partition(":")[0]) == ("invalid_message", "confidence")
    assert "expected IntentClassified, got ReplyDrafted" in off_topic.detail
    assert declined.code == "declined"


async def test_an_agent_consults_another_and_the_orchestrator_only_overhears(deployment):
    async with receiving(deployment, asked := task("consult")) as received:
        await eventually(lambda: len(received) == 3)
    question, advice, answer = sorted(received, key=lambda message: message.timestamp)
    assert (question.sender, question.receivers, question.hops) == ("intent", ("history",), 1)
    assert question.reply_by == asked.reply_by
    assert (advice.receivers, advice.in_reply_to) == (("intent",), question.msg_id)
    assert (answer.in_reply_to, answer.payload.intent.label) == (asked.msg_id, "printer")


async def test_a_task_that_waited_too_long_is_given_back_undone(deployment):
    async with receiving(deployment, task("stale", waited=31)) as received:
        assert (await eventually(lambda: received))[0].payload.code == "overloaded"


async def test_a_proposal_arrives_before_the_answer_that_would_end_the_task(deployment):
    async with receiving(deployment, task("propose")) as received:
        await eventually(lambda: len(received) == 2)
    assert [message.performative for message in received] == ["propose", "inform"]


@pytest.mark.parametrize(("size", "code", "hops"), [(1, "round_limit", 5), (4, "hop_limit", 11)])
async def test_a_ring_of_agents_is_cut_and_the_orchestrator_alerted(deployment, size, code, hops):
    names = ["intent", "b", "c", "d"][:size]

    def passing_on(name, to):
        members = {"name": name, "answer": lambda self, job: Consult(to, job.task)}
        return type(name, (scripted.Intent,), members)

    ring = map(passing_on, names, names[1:] + names[:1], strict=False)
    async with receiving(deployment, asked := task("loop"), agents=ring) as received:
        await eventually(lambda: len(received) > hops)
    [alert] = [message for message in received if message.receivers == ("orchestrator",)]
    assert (alert.payload.code, alert.in_reply_to) == (code, asked.msg_id)
    assert len(received) == hops + 1


async def test_slow_tasks_overlap_up_to_the_limit_and_hold_up_no_other(deployment):
    working, counts, full, release = set(), [], asyncio.Event(), asyncio.Event()

    class Patient(scripted.Intent):
        batch_size = 1

        async def execute(self, jobs):
            working.add(text := jobs[0].task.inquiry.text)
            counts.append(len(working))
            if len(working) == 3:
                full.set()
            await (release if text == "slow" else full).wait()
            await asyncio.sleep(0)  # lets a fourth begin, if the limit allowed one
            working.remove(text)
            return [classified(text)]

    tasks = map(task, ["slow", *"abcdefgh"])
    load = {"concurrency": {"intent": 3}}
    async with receiving(deployment, *tasks, agents=[Patient], load=load) as received:
        await eventually(lambda: len(received) == 8)
        release.set()
        await eventually(lambda: len(received) == 9)
    assert (max(counts), received[-1].payload.intent.label) == (3, "slow")


async def test_an_agent_that_would_check_its_own_work_does_not_start(deployment):
    class Both(scripted.Scripted):
        name, tasks = "both", (payloads.DraftReply, payloads.CheckDraft)

    with pytest.RaisesGroup(pytest.RaisesExc(match="cannot both"), flatten_subgroups=True):
        async with deployment.running(Both):
            pass


async def test_a_cancellation_that_leaks_from_an_agent_is_only_an_error(deployment):
    async with receiving(deployment, task("cancel"), task("fine")) as received:
        await eventually(lambda: len(received) == 2)
    assert [message.payload.kind for message in received] == ["failed", "intent_classified"]


async def test_a_dead_agent_is_not_waited_for(deployment):
    async with receiving(deployment, task("consult"), agents=[Moody]) as received:
        await eventually(lambda: len(received) == 2)
    assert received[-1].payload.intent.label == "no_agent"


async def test_a_retried_task_that_hangs_again_holds_up_no_other(deployment):
    release = asyncio.Event()

    class Hanging(Moody):
        async def execute(self, jobs):
            if any(job.task.inquiry.text == "hang" for job in jobs):
                await release.wait()
            return await super().execute(jobs)

    tasks = [task("hang", attempt=2), task("neighbour", attempt=2), task("new")]
    async with receiving(deployment, *tasks, agents=[Hanging]) as received:
        await eventually(lambda: len(received) == 2)
        assert {message.payload.intent.label for message in received} == {"neighbour", "new"}
        release.set()
