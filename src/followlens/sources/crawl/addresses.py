"""Keeps host names that came from crawled data away from private networks."""

import asyncio
import ipaddress
import socket
from collections.abc import Awaitable, Callable

import httpx

from followlens.sources.crawl.failures import ServerDown

Resolver = Callable[[str], Awaitable[list[str]]]

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        # These forms wrap an IPv4 address, which is where the packets end up.
        inner = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            inner = ipaddress.IPv4Address(address.packed[-4:])
        if inner:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


class PublicOnly(httpx.AsyncBaseTransport):
    """For one host. Connects to the very address it checked, so DNS cannot change its answer."""

    def __init__(self, inner: httpx.AsyncBaseTransport, resolver: Resolver) -> None:
        self._inner = inner
        self._resolver = resolver
        self._addresses: list[str] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode()
        if not self._addresses:
            addresses = await self._resolver(host)
            if not addresses or not all(map(is_public, addresses)):
                raise ServerDown("server has a private address")
            self._addresses = addresses
        addresses = self._addresses
        # The Host header keeps the name, and the certificate is checked against it.
        request.url = request.url.copy_with(host=addresses[0])
        request.extensions["sni_hostname"] = host
        try:
            return await self._inner.handle_async_request(request)
        except BaseException:  # a time-out arrives as a cancellation
            self._addresses = addresses[1:] + addresses[:1]
            raise

    async def aclose(self) -> None:
        await self._inner.aclose()
