"""Fixtures of the report's tests."""
import itertools

import pytest

from support import browser


@pytest.fixture
def report(ibscope, tmp_path):
    numbers = itertools.count(1)

    def write(*arguments, **options):
        path = tmp_path / f"report{next(numbers)}.html"
        ibscope("report", "-o", path, *arguments, **options)
        return path

    return write


@pytest.fixture(scope="session")
def chromium():
    with browser.start() as chrome:
        yield chrome


@pytest.fixture
def page(chromium):
    """Fails the test where anything reached the console, or the page fetched something."""
    yield browser.Page(chromium)
    assert chromium.get_log("browser") == []
    assert chromium.execute_script("return performance.getEntriesByType('resource').length") == 0
