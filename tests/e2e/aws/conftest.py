import pytest

from backends import Backend
from backends.aws import Aws


@pytest.fixture
def backend(aws_backend: Aws) -> Backend:
    """The tests in this folder are about AWS alone."""
    return aws_backend


def pytest_itemcollected(item: pytest.Item) -> None:
    item.add_marker("aws")
