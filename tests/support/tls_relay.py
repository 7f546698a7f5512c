"""Adds TLS to one end of a connection, since the sandbox speaks none."""

import asyncio
import contextlib
import ssl
import threading

from support.msp import credential, write_private


def issue_tls(folder, authority):
    """tls.crt, tls.key and ca.crt, for a server or a client on loopback."""
    holder = credential(folder.name, issuer=authority, hosts=("localhost", "127.0.0.1"))
    write_private(folder / "tls.crt", holder.certificate_pem)
    write_private(folder / "tls.key", holder.key_pem())
    write_private(folder / "ca.crt", authority.certificate_pem)
    return folder


def _context(protocol, folder):
    context = ssl.SSLContext(protocol)
    context.load_cert_chain(folder / "tls.crt", folder / "tls.key")
    context.load_verify_locations(folder / "ca.crt")
    context.set_alpn_protocols(["h2"])
    return context


async def _copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()


@contextlib.contextmanager
def tls_relay(target, serve_as=None, dial_as=None):
    """Gives an address that leads to `target`. Each option is a folder from `issue_tls`."""
    front = serve_as and _context(ssl.PROTOCOL_TLS_SERVER, serve_as)
    back = dial_as and _context(ssl.PROTOCOL_TLS_CLIENT, dial_as)

    async def join(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection(*target.split(":"), ssl=back)
            await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

    async def close(server):
        server.close()
        joins = asyncio.all_tasks() - {asyncio.current_task()}
        for task in joins:
            task.cancel()
        await asyncio.gather(*joins, return_exceptions=True)

    with contextlib.closing(asyncio.new_event_loop()) as loop:
        server = loop.run_until_complete(asyncio.start_server(join, "127.0.0.1", 0, ssl=front))
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            asyncio.run_coroutine_threadsafe(close(server), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
