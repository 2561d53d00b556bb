"""Which tests run, and in what order. With RNN_LENS_NO_SKIPS=1, a skip for want of Chromium is a failure."""

import os

import pytest

from tests.support import IS_THOROUGH


def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if item.get_closest_marker("thorough") and not IS_THOROUGH]
    config.hook.pytest_deselected(items=left_out)
    # Playwright keeps an event loop running once it has started, and no other can start beside it.
    items[:] = sorted(
        (item for item in items if item not in left_out), key=lambda item: item.path.parent.name == "browser"
    )


def _forbid_skip(report):
    if report.skipped and os.environ.get("RNN_LENS_NO_SKIPS") and not hasattr(report, "wasxfail"):
        path, line, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"RNN_LENS_NO_SKIPS allows no skipped test. {path}:{line}: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """No test, and no server that one starts, touches the user's own models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RNN_LENS_DATA", str(folder := tmp_path_factory.mktemp("data")))
        yield folder
