"""Times the language server's answers: python3 benches/lsp.py GATTA FILE."""

import argparse
import json
import re
import statistics
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

PLACES = 60
REQUESTS = [
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "references",
    "rename",
    "documentSymbol",
    "semanticTokens/full",
    "formatting",
    "codeAction",
]


class Server:
    """A running `gatta lsp`."""

    def __init__(self, gatta: str) -> None:
        """Starts it."""
        self.process = subprocess.Popen(
            [gatta, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self.input = self.process.stdin
        self.output = self.process.stdout

    def send(self, message: dict[str, Any]) -> None:
        """Writes one message."""
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self) -> dict[str, Any]:
        """Reads one message."""
        length = int(self.output.readline().split(b":")[1])
        self.output.readline()
        message: dict[str, Any] = json.loads(self.output.read(length))
        return message

    def ask(self, method: str, params: dict[str, Any]) -> None:
        """Returns when the answer has come."""
        self.send({"id": 1, "method": method, "params": params})
        while "id" not in self.receive():
            pass

    def change(self, uri: str, version: int, text: str) -> None:
        """Returns when the diagnostics of this text have come."""
        params = {
            "textDocument": {"uri": uri, "version": version},
            "contentChanges": [{"text": text}],
        }
        self.send({"method": "textDocument/didChange", "params": params})
        while self.receive().get("params", {}).get("version") != version:
            pass


def measure(gatta: str, file: Path) -> dict[str, list[float]]:
    """Asks at names all through the file, whole and with the line cut off after the name."""
    text = file.read_text(encoding="utf-8")
    uri = file.resolve().as_uri()
    names = list(re.finditer(r"\?\w+|\w+(?=\()", text))
    server = Server(gatta)
    server.ask("initialize", {"rootUri": Path.cwd().as_uri(), "capabilities": {}})
    server.change(uri, 0, text)
    times: dict[str, list[float]] = defaultdict(list)
    version = 0
    for name in names[:: max(1, len(names) // PLACES)]:
        before = text[: name.end()]
        position = {"line": before.count("\n"), "character": len(before.rsplit("\n", 1)[-1])}
        params = {
            "textDocument": {"uri": uri},
            "position": position,
            "range": {"start": position, "end": position},
            "newName": "renamed",
        }
        for edited in [text, before + text[text.index("\n", name.end()) :]]:
            version += 1
            start = time.perf_counter()
            server.change(uri, version, edited)
            times["diagnostics"].append(time.perf_counter() - start)
            for request in REQUESTS:
                start = time.perf_counter()
                server.ask(f"textDocument/{request}", params)
                times[request].append(time.perf_counter() - start)
    server.input.close()
    server.process.wait()
    return times


def main() -> None:
    """Prints the median and the worst time of each request."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gatta")
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    print(f"{'milliseconds':20} median  worst")
    for request, times in measure(arguments.gatta, arguments.file).items():
        print(f"{request:20} {statistics.median(times) * 1000:6.1f} {max(times) * 1000:6.1f}")


if __name__ == "__main__":
    main()
