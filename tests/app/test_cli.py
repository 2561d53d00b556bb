"""The command, with uvicorn and the browser replaced. tests/test_install.py starts the real one."""

import socket
import threading
from importlib.metadata import version
from unittest.mock import Mock

import pytest

from app import cli


@pytest.fixture(autouse=True)
def serve(monkeypatch):
    monkeypatch.setattr(cli.uvicorn, "run", mock := Mock())
    return mock


@pytest.fixture(autouse=True)
def browser(monkeypatch):
    monkeypatch.setattr(cli.webbrowser, "open", mock := Mock())
    return mock


@pytest.fixture
def any_address(monkeypatch):
    """Every address is free and answers at once, without a real socket."""
    monkeypatch.setattr(cli, "socket", Mock())


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def command(*arguments):
    """Run it, and wait for any thread that it starts."""
    before = set(threading.enumerate())
    cli.main([str(argument) for argument in arguments])
    for thread in set(threading.enumerate()) - before:
        thread.join(60)


def served(serve):
    serve.assert_called_once()
    return tuple(serve.call_args.kwargs[name] for name in ("host", "port", "workers"))


@pytest.mark.usefixtures("any_address")
def test_by_default_it_serves_this_machine_only_and_opens_the_page(serve, browser):
    command()
    assert served(serve) == ("127.0.0.1", 8000, 1)
    browser.assert_called_once_with("http://127.0.0.1:8000/")


@pytest.mark.usefixtures("any_address")
def test_the_flags_reach_the_server(serve, browser):
    command("--host", "0.0.0.0", "--port", 9001, "--workers", 3, "--no-browser")
    assert served(serve) == ("0.0.0.0", 9001, 3)
    browser.assert_not_called()


@pytest.mark.usefixtures("any_address")
@pytest.mark.parametrize(
    ("host", "shown"),
    [("localhost", "localhost"), ("0.0.0.0", "127.0.0.1"), ("::", "[::1]"), ("::1", "[::1]")],
)
def test_the_address_given_is_one_that_a_browser_can_open(host, shown, browser, capsys):
    command("--host", host)
    assert f"http://{shown}:8000/" in capsys.readouterr().out
    browser.assert_called_once_with(f"http://{shown}:8000/")


def test_the_browser_waits_until_the_server_listens(port, browser, monkeypatch):
    opened_early = []
    with socket.socket() as listener:

        def start_listening(_):
            opened_early.append(browser.called)
            listener.bind(("127.0.0.1", port))
            listener.listen()

        monkeypatch.setattr(cli, "time", Mock(sleep=start_listening))
        command("--port", port)
    assert opened_early == [False]
    browser.assert_called_once_with(f"http://127.0.0.1:{port}/")


@pytest.mark.usefixtures("any_address")
def test_no_browser_opens_if_the_server_never_listens(browser, monkeypatch):
    cli.socket.create_connection.side_effect = ConnectionRefusedError
    monkeypatch.setattr(cli, "time", Mock())
    command()
    cli.socket.create_connection.assert_called()
    browser.assert_not_called()


def test_a_busy_port_is_named_with_the_way_out(serve, browser, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SystemExit, match=f"Cannot listen on 127.0.0.1, port {port}: .* another --port"):
            command("--port", port)
    assert capsys.readouterr().out == ""
    serve.assert_not_called()
    browser.assert_not_called()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--port 0", "--port must be between 1 and 65535"),
        ("--port 65536", "--port must be between 1 and 65535"),
        ("--port http", "--port: invalid int value"),
        ("--workers 0", "--workers must be 1 or more"),
        ("--colour", "unrecognized arguments: --colour"),
    ],
)
def test_a_wrong_flag_is_named(arguments, message, serve, capsys):
    with pytest.raises(SystemExit, match=r"^2$"):
        command(*arguments.split())
    assert message in capsys.readouterr().err
    serve.assert_not_called()


def test_it_tells_its_version(capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        command("--version")
    assert capsys.readouterr().out.strip() == version("rnn-lens")
