from deskhand.contracts.documents import PastTicket
from deskhand.controls.editor import Editor
from deskhand.services.orchestrator.change import Change
from deskhand.services.orchestrator.decision import lesson
from deskhand.services.orchestrator.hindsight import Hindsight
from deskhand.store.documents import Collection
from tests.orchestrator.life import Life


async def test_a_lesson_holds_as_the_customer_last_said_and_never_comes_back_once_deleted(database):
    history, life = Collection(database, PastTicket), Life(autonomy="off").run()
    taught = lesson(life.ticket, (approval := life.approval()).payload)
    life.apply(approval)
    await history.put([taught])

    async def after(event):
        before, said = life.ticket, life.apply(event)
        async with database.transaction() as connection:
            await Hindsight(database).write(connection, [Change(before, event, life.ticket, said)])
        return await history.get(taught.id)

    assert await after(life.message("Thanks!")) == taught.model_copy(update={"held": True})
    assert (await after(life.message("Still broken"))).held is False
    await Editor(database).delete(PastTicket, taught.id, by="test")
    assert await after(life.rate(helpful=True)) is None
