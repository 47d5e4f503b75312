import pytest

from tools import live


@pytest.fixture
def page_of(site, visit):
    """`visit`, for tests of the live parts."""
    if not (site / live.FOLDER).exists():
        pytest.skip("the site was built without npm")
    return visit
