import pytest
from juno_images import Builder


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("juno"))
