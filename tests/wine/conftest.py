"""The checks here run inside Wine, started by scripts/wine. Their names keep a plain `pytest` away."""

import os
from types import SimpleNamespace

import httpx
import pytest

from tests.support.tools import REAL_ENV


@pytest.fixture(autouse=True)
def account(box):
    """Wine keeps the account's name in a variable, which the sandbox has cleared."""
    os.environ["WINEUSERNAME"] = box.env["WINEUSERNAME"] = REAL_ENV["WINEUSERNAME"]


@pytest.fixture
def own_profile(box):
    """Wine's registry is a throwaway one, so a check may write to it."""
    os.environ["USERPROFILE"] = box.env["USERPROFILE"] = REAL_ENV["USERPROFILE"]


@pytest.fixture(scope="session")
def server():
    """The real ntfy that scripts/wine has started outside."""
    url = REAL_ENV["NTFY_ON_HOST"]
    with httpx.Client(base_url=url, trust_env=False, timeout=10) as http:
        yield SimpleNamespace(url=url, http=http)
