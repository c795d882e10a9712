"""Keeps every test away from the machine's own Docker daemon."""

import pytest


@pytest.fixture(autouse=True, scope="session")
def _no_docker(tmp_path_factory):
    """A node that is not on PATH falls back on Docker. A test that wants one serves its own socket."""
    folder = tmp_path_factory.mktemp("docker")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{folder}/absent")
        patch.setenv("DOCKER_CONFIG", str(folder))
        for name in ("DOCKER_CONTEXT", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY"):
            patch.delenv(name, raising=False)
        yield
