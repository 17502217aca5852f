from contextlib import closing

import pytest
from projects import AI_SDKS, make_project, tarball

from frameworks.provider import StrictModel


@pytest.fixture(scope="session")
def bare_project(tmp_path_factory):
    """Has no package but Baton."""
    return make_project(tmp_path_factory.mktemp("bare"), tarball())


@pytest.fixture(scope="session")
def sdk_projects(tmp_path_factory):
    return {sdk: make_project(tmp_path_factory.mktemp(sdk), tarball(), sdk) for sdk in AI_SDKS}


@pytest.fixture(params=AI_SDKS)
def project(request, sdk_projects):
    """With each version of the AI SDK in turn."""
    return sdk_projects[request.param]


@pytest.fixture
def model(sandbox):
    with closing(StrictModel(sandbox.network.listen())) as model:
        yield model
    assert model.rejections == []
