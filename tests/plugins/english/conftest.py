import pytest

import pcfgc


@pytest.fixture(scope="session")
def english():
    return pcfgc.Parser(pcfgc.load("english"))
