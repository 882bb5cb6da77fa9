from functools import partial

import pytest

from tests.e2e.model import Model


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def installed(kind, box, model, phone):
    """The engine that `on` names for this test, not yet joined."""
    phone.receive = partial(phone.receive, timeout=60)  # engines are slow to start on a busy machine
    engine = kind(box, model)
    with engine.cleanup:
        yield engine
    print(box.log())  # which pytest shows if the test failed


@pytest.fixture
def agent(installed):
    installed.join()
    return installed
