from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from deskhand.bus import Delivery
from deskhand.contracts import payloads
from deskhand.shell import Consult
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
            case "invalid", _:
                return classified(confidence=93)
            case "off topic", _:
                return drafted()
            case "consult", None:
                return Consult("history", payloads.RecallCustomer(customer_id="c1"))
            case "consult", advice:
                return classified(advice.tickets[0].text)
            case text, _:
                return classified(text)


class Rememberer(scripted.Scripted):
    name, tasks = "history", (payloads.RecallCustomer,)

    def answer(self, job):
        return payloads.CustomerRecalled(tickets=(payloads.EarlierTicket(id="1", text="printer"),))


def task(text, seconds=60):
    return envelope(
        payloads.ClassifyIntent(inquiry=inquiry(text)),
        sender="orchestrator",
        to="intent",
        conversation_id="c" * 32,
        reply_by=datetime.now(UTC) + timedelta(seconds=seconds),
    )


@asynccontextmanager
async def hearing(deployment, *tasks):
    """What the orchestrator hears when it sends these tasks."""
    heard = []

    async def hear(batch):
        heard.extend(delivery.envelope for delivery in batch)

    async with deployment.running(Moody, Rememberer) as client:
        bus = client.host.runtime.bus
        await bus.send(Delivery(task, TRACEPARENT) for task in tasks)
        async with background(bus.receive("orchestrator", hear)):
            yield heard


async def test_each_task_in_a_batch_fails_alone_and_says_why(deployment):
    texts = ["fine", "raise", "invalid", "off topic", "decline", "also fine"]
    tasks = [task("expired", seconds=-1), *map(task, texts)]
    async with hearing(deployment, *tasks) as heard:
        await eventually(lambda: len(heard) >= len(texts))
    assert [answer.in_reply_to for answer in heard] == [task.msg_id for task in tasks[1:]]
    fine, raised, invalid, off_topic, declined, also_fine = (answer.payload for answer in heard)
    assert (fine.intent.label, also_fine.intent.label) == ("fine", "also fine")
    assert (raised.code, raised.detail) == ("agent_error", "RuntimeError")
    assert (invalid.code, invalid.detail.partition(":")[0]) == ("invalid_message", "confidence")
    assert "expected IntentClassified, got ReplyDrafted" in off_topic.detail
    assert declined.code == "declined"


async def test_an_agent_consults_another_and_the_orchestrator_only_overhears(deployment):
    async with hearing(deployment, asked := task("consult")) as heard:
        await eventually(lambda: len(heard) == 3)
    question, advice, answer = sorted(heard, key=lambda message: message.timestamp)
    assert (question.sender, question.receivers, question.hops) == ("intent", ("history",), 1)
    assert question.reply_by == asked.reply_by
    assert (advice.receivers, advice.in_reply_to) == (("intent",), question.msg_id)
    assert (answer.in_reply_to, answer.payload.intent.label) == (asked.msg_id, "printer")
