import pytest
from support import Engine


@pytest.fixture(scope="module")
def engine(node):
    """The node with the plugin."""
    with Engine(node.url) as engine:
        yield engine
