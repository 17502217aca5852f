"""A network with only a loopback interface, where the system allows one.

Run as a program, this file holds the namespace open and hands out sockets made inside it.
"""

import fcntl
import shutil
import socket
import struct
import subprocess
import sys
import threading
import warnings
from functools import cache

UNSHARE = ["unshare", "--map-root-user", "--net"]
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


@cache
def namespaces_allowed() -> bool:
    allowed = bool(shutil.which("unshare") and shutil.which("nsenter")) and (
        subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode == 0
    )
    if not allowed:
        warnings.warn("No network namespace is allowed: hosts can reach the network.", stacklevel=1)
    return allowed


class Network:
    def __init__(self) -> None:
        self.prefix: list[str] = []
        """What to put before a command to run it in this network."""
        self._holder: subprocess.Popen[bytes] | None = None
        if namespaces_allowed():
            self._lock = threading.Lock()
            self._channel, theirs = socket.socketpair()
            with theirs:
                self._holder = subprocess.Popen([*UNSHARE, sys.executable, __file__], stdin=theirs)
            self._channel.recv(1)
            enter = ["--user", "--preserve-credentials", "--net", f"--target={self._holder.pid}"]
            self.prefix = ["nsenter", *enter]

    def listen(self) -> socket.socket:
        listener = self._socket()
        listener.bind(("127.0.0.1", 0))
        listener.listen(64)
        return listener

    def connect(self, port: int) -> socket.socket:
        """For `http.client`, assign the result to a connection's `sock`."""
        client = self._socket()
        client.connect(("127.0.0.1", port))
        return client

    def free_port(self) -> int:
        with self.listen() as listener:
            return int(listener.getsockname()[1])

    def close(self) -> None:
        if self._holder:
            self._channel.close()
            self._holder.wait()

    def _socket(self) -> socket.socket:
        if not self._holder:
            return socket.socket()
        with self._lock:
            self._channel.send(b".")
            _, [descriptor], _, _ = socket.recv_fds(self._channel, 1, 1)
        return socket.socket(fileno=descriptor)


def hold_namespace() -> None:
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    channel = socket.socket(fileno=sys.stdin.fileno())
    channel.send(b".")
    while channel.recv(1):
        with socket.socket() as made:
            socket.send_fds(channel, [b"."], [made.fileno()])


if __name__ == "__main__":
    hold_namespace()
