"""A pytest plugin for builds without the examples: skips the tests that run one."""

import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        if "example" in item.fixturenames:
            item.add_marker(pytest.mark.skip(reason="this build has no examples"))
