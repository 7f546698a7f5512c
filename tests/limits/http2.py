"""Frames of RFC 9113, for what no gRPC library would send."""

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, RST_STREAM, SETTINGS = 0, 1, 3, 4
END_HEADERS = 4


def frame(kind, stream, payload=b"", flags=0):
    head = len(payload).to_bytes(3, "big") + bytes([kind, flags]) + stream.to_bytes(4, "big")
    return head + payload


def frames(connection):
    """The kind, stream and payload of each, until the connection closes."""
    with connection.makefile("rb") as incoming:
        while head := incoming.read(9):
            payload = incoming.read(int.from_bytes(head[:3], "big"))
            yield head[3], int.from_bytes(head[5:], "big"), payload


def calls(path, count):
    """A client's first bytes: that many gRPC calls, left open. Headers are RFC 7541's literals."""
    headers = {":method": "POST", ":scheme": "http", ":authority": "a", ":path": path}
    headers |= {"content-type": "application/grpc", "te": "trailers"}
    block = "".join(
        f"\0{len(name):c}{name}{len(value):c}{value}" for name, value in headers.items()
    )
    opened = (frame(HEADERS, 2 * n + 1, block.encode(), END_HEADERS) for n in range(count))
    return PREFACE + frame(SETTINGS, 0) + b"".join(opened)
