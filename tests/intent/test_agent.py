from deskhand.contracts.documents import PastTicket
from deskhand.infra.store.documents import Collection
from tests.features.search.tasks import ask
from tests.llm.provider import Provider, data_of

EXAMPLES = {
    "printer": ["My printer is offline", "Cannot print today", "The printer will not connect"],
    "refund": ["Where is my refund"],
}


async def test_a_language_model_is_asked_only_about_a_doubtful_ticket(
    deployment, database, embedder
):
    await Collection(database, PastTicket).put(
        [PastTicket(id=text, body=text, intent=key) for key in EXAMPLES for text in EXAMPLES[key]]
    )
    async with (
        Provider({"number": 2}) as provider,
        deployment.running("intent", llm=provider.settings()) as client,
    ):
        [agent] = client.host.services
        assert (await ask(agent, "The printer is offline")).intent.label == "printer"
        doubtful = await (await ask(agent, "Where is my refund?")).finish()
    [request] = provider.requests
    assert [option["label"] for option in data_of(request)["intents"]] == list(EXAMPLES)
    assert (doubtful.intent.label, doubtful.language) == ("refund", "en")
    assert doubtful.embedding
