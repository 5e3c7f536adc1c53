# SPDX-License-Identifier: LGPL-2.1-or-later
"""clients.py SCENE PORT: clients that behave badly, on loopback."""
import socket
import struct
import sys
import time

SCRAPE = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"
PORT = int(sys.argv[2])


def connect(first: bytes = b"") -> socket.socket:
    client = socket.create_connection(("127.0.0.1", PORT), timeout=60)
    client.sendall(first)
    return client


def status(request: bytes) -> int:
    with connect(request) as client, client.makefile("rb") as reply:
        return int(reply.readline().split()[1])


def vanish(client: socket.socket) -> None:
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


def crowd() -> None:
    held = [connect(SCRAPE[: i % 2 * i % len(SCRAPE)]) for i in range(200)]
    assert status(SCRAPE) == 200
    for path in [b"/metrics", b"/chart.js", b"/sample.json?next"] * 5:
        vanish(connect(SCRAPE.replace(b"/metrics", path)))
    assert status(SCRAPE) == 200
    for client in held:
        vanish(client)
    assert status(SCRAPE) == 200


def limits() -> None:
    def padded(size: int) -> bytes:
        head = SCRAPE[:-2] + b"X: "
        return head + b"x" * (size - len(head) - 4) + b"\r\n\r\n"

    assert status(padded(16384)) == 200
    assert status(padded(16385)) == 431
    assert status(SCRAPE.replace(b"/metrics", b"/" + b"x" * 32000)) in (414, 431)
    assert status(SCRAPE[:-2] + b"Content-Length: 5\r\n\r\n") == 413
    assert status(b"GET /metrics HTTP/1.1\r\n\r\n") == 400
    assert status(SCRAPE.replace(b"Host", b"host")) == 200


def full() -> None:
    held = [connect() for _ in range(255)]
    held.append(connect(SCRAPE))
    assert held[-1].recv(12) == b"HTTP/1.1 200"
    assert status(SCRAPE) == 429
    # So many that it stops accepting; when they go, it must start again.
    held += [connect() for _ in range(32)]
    time.sleep(0.5)
    for client in held:
        client.close()
    time.sleep(0.5)
    assert status(SCRAPE) in (200, 429)


def dawdle() -> None:
    with connect(SCRAPE[:-2] + b"X: ") as client:
        for second in range(60):
            time.sleep(1)
            try:
                client.sendall(b"x")
            except ConnectionError:
                assert second >= 3, "it was dropped too soon"
                return
    raise AssertionError("a head with no end keeps its connection")


{"crowd": crowd, "limits": limits, "full": full, "dawdle": dawdle}[sys.argv[1]]()
