"""With RNN_LENS_NO_SKIPS=1 a skip is a failure, so a machine without Chromium cannot pass for green."""

import os

import pytest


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
