"""Puts a child in a network namespace of its own, which is empty. Repro scripts carry a copy."""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import sys
from functools import cache

UNSEALED_VARIABLE = "URLRIFT_UNSEALED"
_NEW_NETWORK, _NEW_USERS = 0x40000000, 0x10000000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_unshare = ctypes.CDLL(None).unshare if sys.platform == "linux" else None


def leave_network() -> None:
    """For a process that has just been forked. Raises OSError if the system does not allow it."""
    user, group = os.geteuid(), os.getegid()
    if not _unshare:
        raise OSError("only Linux has network namespaces")
    if _unshare(_NEW_NETWORK):  # only root may; anyone else needs a user namespace as well
        if _unshare(_NEW_USERS | _NEW_NETWORK):
            raise OSError("no network namespace can be made")
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            # Ubuntu forbids this step. The process then keeps its rights, but is shown as nobody.
            with contextlib.suppress(OSError), open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    # A program may talk to its own helpers. This loopback is not the machine's.
    with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


@cache
def has_namespaces() -> bool:
    try:
        subprocess.run([sys.executable, "-I", "-S", "-c", ""], preexec_fn=leave_network)
    except subprocess.SubprocessError:
        return False
    return True


@cache
def has_nested_namespaces() -> bool:
    """Whether a worker that has left the network can give its own child a namespace."""
    again = f"unshare({_NEW_NETWORK}) and unshare({_NEW_USERS | _NEW_NETWORK})"
    code = f"import ctypes, sys; unshare = ctypes.CDLL(None).unshare; sys.exit({again})"
    command = [sys.executable, "-I", "-S", "-c", code]
    return has_namespaces() and not subprocess.run(command, preexec_fn=leave_network).returncode


def leaves_network(has_barrier: bool) -> bool:
    """Whether to call `leave_network` for the user's program. Raises OSError if it must not run.

    urlrift's own Python and JavaScript children have a barrier inside, and can do without.
    """
    if os.environ.get(UNSEALED_VARIABLE) == "1":
        return False
    if not (has_barrier or has_namespaces()):
        raise OSError(
            "this system allows no network namespace, so nothing would stop the program from "
            f"fetching the URLs that it is given; if it never does, set {UNSEALED_VARIABLE}=1"
        )
    return has_namespaces()


def client_leaves_network(has_seal: bool) -> bool:
    """The same for an HTTP client. It exists to fetch, so no variable lets it run with neither."""
    leaves = leaves_network(has_barrier=True)
    if not (leaves or has_seal):
        is_turned_off = os.environ.get(UNSEALED_VARIABLE) == "1"
        cause = (
            f"{UNSEALED_VARIABLE}=1 turns off" if is_turned_off else "this system does not allow"
        )
        raise OSError(f"needs an empty network namespace, which {cause}")
    return leaves
