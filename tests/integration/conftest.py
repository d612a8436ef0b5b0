"""Installed programs and isolation. Session fixtures run first, so whatever they download comes before `loopback`."""

import os

import pytest

from tests.integration.isolation import loopback_only
from tests.integration.tools import Tools, build_wheel, clean_venv
from tests.integration.workflows import Act
from tests.support.scratch import ROOT, Scratch


@pytest.fixture(scope="session")
def tools(outside_env):
    return Tools(outside_env)


@pytest.fixture(scope="session")
def wheelhouse(tools):
    return tools.wheelhouse()


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def installed(tmp_path_factory, wheelhouse, wheel):
    """The `bin` folder of a clean environment outside the checkout, with the wheel installed."""
    return clean_venv(tmp_path_factory.mktemp("venv"), wheelhouse, wheel)


@pytest.fixture
def loopback():
    """The test, and every server and process that it starts, can reach only each other."""
    with loopback_only():
        yield


@pytest.fixture(scope="session")
def offline_pip(wheelhouse):
    """Variables under which pip installs from the locked wheels alone, and so never a stranger's `casan-git`."""
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheelhouse), "PIP_COMPILE": "0", "PIP_CONFIG_FILE": os.devnull}


@pytest.fixture(scope="session")
def source_repository(tmp_path_factory):
    """A git repository with one commit: the checkout as it is now."""
    source = Scratch.create(tmp_path_factory.mktemp("source"))
    source.git("--work-tree", ROOT, "add", "--all")
    source.git("commit", "-qm", "Snapshot")
    return source


@pytest.fixture(scope="session")
def openssh(tools):
    tools.apt("openssh-client")


@pytest.fixture(scope="session")
def act(tools, offline_pip, tmp_path_factory):
    return Act(tools.conda("act=0.2.87") / "act", offline_pip, tmp_path_factory.mktemp("act"))


@pytest.fixture(scope="session")
def newer_git(tools):
    return tools.conda("git=2.56.0")


@pytest.fixture
def reftable(newer_git, home, monkeypatch):
    """Every repository that the test makes, clones too, keeps its refs in a reftable."""
    monkeypatch.setenv("PATH", f"{newer_git}{os.pathsep}{os.environ['PATH']}")
    with open(home / ".gitconfig", "a") as config:
        config.write("[init]\ndefaultRefFormat = reftable\n")
