"""Starts a daemon on every IPv6 address, reaches it by IPv4, and prints its health.

`test_other_systems.py` runs it as `reach_by_ipv4.py BINARY`, in a network namespace of its own, whose settings it
changes: sockets there take IPv6 alone unless they ask otherwise, as on Windows.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import urllib.request
from pathlib import Path

# These are from Linux's <linux/sockios.h> and <net/if.h>.
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def set_up_namespace():
    # A new namespace's loopback interface is down.
    interface_request = struct.pack("16sH14x", b"lo", IFF_UP)
    fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, interface_request)
    Path("/proc/sys/net/ipv6/bindv6only").write_text("1")


def reach_daemon(binary):
    addresses = ["--listen", "[::]:4700", "--http", "[::]:4701"]
    command = [binary, "serve", *addresses, "--tokens", "off", "--state-dir", "state", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as daemon:
        try:
            ready = json.loads(daemon.stdout.readline())
            url = ready["url"].replace("localhost", "127.0.0.1")
            subprocess.run([binary, "send", url, "-"], input=b'{"spawn": {"effect": "torch"}}', check=True)

            without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            print(without_proxy.open("http://127.0.0.1:4701/healthz").read().decode())
        finally:
            daemon.terminate()


if __name__ == "__main__":
    set_up_namespace()
    reach_daemon(sys.argv[1])
