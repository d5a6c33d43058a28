from deskhand.contracts.documents import PastTicket
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.infra.store.documents import Collection
from deskhand_orchestrator.change import Change
from deskhand_orchestrator.machine.review_events import lesson
from deskhand_orchestrator.projections.lesson_outcomes import LessonOutcomes
from tests.orchestrator.life import Life


async def test_a_lesson_holds_as_the_customer_last_said_and_never_comes_back_once_deleted(database):
    history, life = Collection(database, PastTicket), Life(autonomy="off").run()
    taught = lesson(life.ticket, (approval := life.approval()).payload)
    life.apply(approval)
    await history.put([taught])

    async def after(event):
        before, published = life.ticket, life.apply(event)
        async with database.transaction() as connection:
            await LessonOutcomes(database).write(
                connection, [Change(before, event, life.ticket, published)]
            )
        return await history.get(taught.id)

    assert await after(life.message("Thanks!")) == taught.model_copy(update={"held": True})
    assert (await after(life.message("Still broken"))).held is False
    await DocumentEditor(database).delete(PastTicket, taught.id, by="test")
    assert await after(life.rate(helpful=True)) is None
