import json
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from support import ENDLESS, ROOT, TIMEOUT

SCRIPT = Path(sysconfig.get_path("scripts")) / "gatta"
PRINTING = ENDLESS.replace("then", "then print ?n,")

unix_only = pytest.mark.skipif(os.name != "posix", reason="it needs Unix's signals or links")


@pytest.fixture(params=[[SCRIPT], [sys.executable, "-m", "gatta"]], ids=["script", "module"])
def gatta(request):
    return request.param


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, **options)


def start(*command):
    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, preexec_fn=heed_ctrl_c)


def test_exit_statuses(gatta):
    Path("endless.rules").write_text(ENDLESS)
    assert "Usage: gatta " in run(*gatta, "--help").stdout
    assert run(*gatta, "check", "endless.rules").returncode == 0
    assert run(*gatta, "run", "missing.rules").returncode == 1
    assert run(*gatta, "run", "--no-such-flag").returncode == 2
    assert run(*gatta, "run", "endless.rules", "--max-firings", "5").returncode == 3


def test_marking_starts_workers_that_import_nothing_from_the_working_folder():
    Path("tests.rules").write_text('test "makes one" { expect n(1) }')
    Path("right.rules").write_text("fact n(n)  init { n(1) }")
    Path("wrong.rules").write_text("fact n(n)  init { n(2) }")
    for name in ("gatta.py", "signal.py"):
        Path(name).write_text("raise SystemExit(9)")
    marked = run(SCRIPT, "test", "--with", "tests.rules", "right.rules", "wrong.rules", "--json")
    assert [test["passed"] for test in json.loads(marked.stdout)["tests"]] == [True, False]


@unix_only
def test_the_studio_answers_from_its_worker(gatta):
    Path("one.rules").write_text("fact n(n)  init { n(41 + 1) }")
    with start(*gatta, "studio", "one.rules", "--no-open", "--port", "0") as studio:
        try:
            address = studio.stdout.readline().strip().replace("/?", "/api?")
            body = json.dumps({"do": "open", "setup": {"main": "one.rules", "seed": "0"}})
            request = Request(address, body.encode())
            with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT) as reply:
                assert "n(42)" in reply.read().decode()
        finally:
            studio.send_signal(signal.SIGINT)
        assert studio.wait(TIMEOUT) == -signal.SIGINT


@unix_only
def test_ctrl_c_ends_a_run_with_no_traceback(gatta):
    Path("printing.rules").write_text(PRINTING)
    with start(*gatta, "run", "printing.rules") as process:
        assert process.stdout.readline() == "0\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=TIMEOUT)[1] == ""
        assert process.returncode == -signal.SIGINT


@unix_only
def test_ctrl_c_saves_a_run_that_is_to_be_saved():
    Path("printing.rules").write_text(PRINTING)
    with start(SCRIPT, "run", "printing.rules", "--save", "run.json") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=TIMEOUT)[1]
        assert process.returncode == 130
    assert Path("run.json").is_file()


@unix_only
def test_a_closed_pipe_ends_it_quietly():
    Path("printing.rules").write_text(PRINTING)
    with start(SCRIPT, "run", "printing.rules") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(TIMEOUT), process.stderr.read()) == (0, "")


@unix_only
def test_with_no_standard_output_a_record_holds_only_its_games():
    run("sh", "-c", '"$0" match pebbles random random --games 2 --record r.jsonl >&-', SCRIPT)
    assert all(map(json.loads, Path("r.jsonl").read_text().splitlines()))


@unix_only
def test_a_link_named_pbrain_plays_the_rules_beside_it():
    Path("pbrain-corner").symlink_to(SCRIPT)
    Path("corner.rules").write_text("policy for gomoku  rule r { then choose place(1, 2) }")
    assert run("./pbrain-corner", input="START 15\nBEGIN\n").stdout.split() == ["OK", "1,0"]


def test_only_one_file_asks_how_the_process_was_started():
    asking = set()
    for path in (ROOT / "src").rglob("*.rs"):
        text = path.read_text(encoding="utf-8")
        if "current_exe" in text or "env::args" in text:
            asking.add(path.name)
    assert asking == {"invocation.rs"}
