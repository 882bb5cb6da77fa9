import pytest


@pytest.fixture
def file(box):
    """Where an engine keeps its settings. The folder exists; the file does not."""
    folder = box.root / "an engine's 设置"
    folder.mkdir()
    return folder / "settings"
