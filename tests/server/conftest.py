import pytest

from tests.server.serving import KEY, serving


@pytest.fixture(scope="session")
def keyed_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server") / "data", KEY) as client:
        yield client


@pytest.fixture
def api(keyed_server):
    """A client of a server that has a key, and no glossaries."""
    keyed_server.model.gate.clear()
    keyed_server.model.is_waiting.clear()
    keyed_server.model.calls.clear()
    yield keyed_server
    keyed_server.model.gate.set()
    for glossary in keyed_server.service.glossaries.all():
        keyed_server.service.glossaries.delete(glossary.id)


@pytest.fixture(scope="session")
def keyless(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("keyless")) as client:
        yield client
