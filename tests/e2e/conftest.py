from functools import partial

import pytest

from tests.e2e.model import Model

PATIENCE = 120  # seconds; engines are slow to start on a busy machine


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def installed(kind, box, model, phone):
    """The engine that `on` names for this test, not yet joined."""
    phone.receive = partial(phone.receive, timeout=PATIENCE)
    box.run = partial(box.run, timeout=PATIENCE)
    engine = kind(box, model)
    with engine.cleanup:
        yield engine
    print(box.log())  # which pytest shows if the test failed


@pytest.fixture
def agent(installed):
    installed.join()
    return installed
