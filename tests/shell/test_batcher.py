import asyncio

from deskhand.shell.batcher import Batcher


async def test_calls_that_gather_share_a_run_and_each_gets_its_own_result():
    runs = []

    async def double(items):
        runs.append(len(items))
        return [2 * item for item in items]

    assert await asyncio.gather(*map(Batcher(double), range(300))) == list(range(0, 600, 2))
    assert sum(runs) == 300
    assert 1 < len(runs) < 30


async def test_a_failed_run_fails_its_callers_and_no_later_ones():
    async def invert(items):
        return [1 / item for item in items]

    batcher = Batcher(invert)
    failures = await asyncio.gather(batcher(0), batcher(1), return_exceptions=True)
    assert [type(failure) for failure in failures] == [ZeroDivisionError] * 2
    assert await batcher(2) == 0.5


async def test_a_caller_that_gives_up_does_not_disturb_the_others():
    release = asyncio.Event()

    async def echo(items):
        await release.wait()
        return items

    batcher = Batcher(echo)
    quitter, stayer = (asyncio.create_task(batcher(name)) for name in ("quitter", "stayer"))
    await asyncio.sleep(0)
    quitter.cancel()
    release.set()
    assert await stayer == "stayer"
