import pytest

from tests.tui.driving import SIZES, copy_of_sample


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder, and a terminal with no preferences."""
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "PAIRSIGHT_THEME", "COLORFGBG"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def sample(here):
    return copy_of_sample(here)


@pytest.fixture(params=SIZES, ids=lambda size: f"{size[0]}x{size[1]}")
def size(request):
    return request.param
