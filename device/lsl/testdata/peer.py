"""Drives the real liblsl. Run it only where loopback is the one interface.

peer.py send FORMAT...   publishes a stream of each format until standard input closes
peer.py mark             publishes markers as texts and as numbers, and a signal
peer.py capture          prints feeds.json: what liblsl sends of two samples in each format
peer.py receive NAME N   prints, as JSON, a stream's description and its first N samples
"""

import ctypes
import ctypes.util
import json
import re
import socket
import sys
import time
from ctypes import byref, c_char_p, c_double, c_int, c_void_p
from pathlib import Path
from typing import Any

FORMATS = {
    "float32": 1,
    "double64": 2,
    "string": 3,
    "int32": 4,
    "int16": 5,
    "int8": 6,
    "int64": 7,
}
RATE = 250
PATIENCE = c_double(30)

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit(
        "liblsl multicasts: run this in a network namespace that has only loopback"
    )

beside_python = Path(sys.prefix, "lib", "liblsl.so")
lsl = ctypes.CDLL(
    str(beside_python) if beside_python.exists() else ctypes.util.find_library("lsl")
)


def call(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(lsl, "lsl_" + name)
    function.restype = result
    value = function(*arguments)
    return c_void_p(value) if result is c_void_p else value


def publish(kind: str) -> c_void_p:
    name = kind.encode()
    info = call(
        "create_streaminfo",
        c_void_p,
        name,
        b"EEG",
        3,
        c_double(RATE),
        FORMATS[kind],
        name,
    )
    channels = call(
        "append_child", c_void_p, call("get_desc", c_void_p, info), b"channels"
    )
    for label, unit in ((b"TP9", b"microvolts"), (b"A&B", b"mV"), (b"Cz", b"")):
        channel = call("append_child", c_void_p, channels, b"channel")
        call("append_child_value", c_void_p, channel, b"label", label)
        call("append_child_value", c_void_p, channel, b"unit", unit)
    outlet: c_void_p = call("create_outlet", c_void_p, info, 0, 360)
    return outlet


def send(kinds: list[str]) -> None:
    """Sends frames 0 to 99, but for 50 to 52, in two chunks to each stream's first reader."""
    outlets = [publish(kind) for kind in kinds]
    print("ready", flush=True)
    for kind, outlet in zip(kinds, outlets):
        if kind == "string":
            continue
        call("wait_for_consumers", c_int, outlet, PATIENCE)
        time.sleep(0.05)
        for frames in (range(50), range(53, 100)):
            values = [v for i in frames for v in (i, -i, 7)]
            stamp = c_double(1000 + frames[-1] / RATE)
            chunk = (c_double * len(values))(*values)
            call(
                "push_chunk_dt",
                c_int,
                outlet,
                chunk,
                ctypes.c_ulong(len(values)),
                stamp,
            )
    sys.stdin.read()


def mark() -> None:
    """Sends three markers, stamped 2, 1.5 and 1 s ago, and a frame stamped as the last."""
    outlets = [publish("float32")]
    for kind in ("string", "int32"):
        name = f"{kind}-markers".encode()
        info = call(
            "create_streaminfo",
            c_void_p,
            name,
            b"Markers",
            1,
            c_double(0),
            FORMATS[kind],
            name,
        )
        outlets.append(call("create_outlet", c_void_p, info, 0, 360))
    print("ready", flush=True)
    for outlet in outlets:
        call("wait_for_consumers", c_int, outlet, PATIENCE)
    time.sleep(0.05)
    began, wall = call("local_clock", c_double), time.time()
    for i, text in enumerate(["target", "é" * 100, "x" * 300]):
        stamp = c_double(began - 2 + i / 2)
        call(
            "push_sample_strt", c_int, outlets[1], (c_char_p * 1)(text.encode()), stamp
        )
        call("push_sample_it", c_int, outlets[2], (c_int * 1)(i - 1), stamp)
    call("push_sample_dt", c_int, outlets[0], (c_double * 3)(), stamp)
    print(wall, flush=True)
    sys.stdin.read()


def capture(kind: str) -> str:
    """Subscribes by hand to the samples 1, -2, 3 at 5.5 s and 4, -5, 6 a period later."""
    outlet = publish(kind)
    xml = call("get_xml", c_char_p, call("get_info", c_void_p, outlet)).decode()
    port = int(re.findall(r"<v4data_port>(\d+)", xml)[0])
    with socket.create_connection(("127.0.0.1", port)) as feed:
        feed.sendall(b"LSL:streamfeed/110\r\nMax-Buffer-Length: 100\r\n\r\n")
        call("wait_for_consumers", c_int, outlet, PATIENCE)
        for stamp, values in ((5.5, (1, -2, 3)), (-1, (4, -5, 6))):
            sample = (c_int * 3)(*values)
            call("push_sample_it", c_int, outlet, sample, c_double(stamp))
        time.sleep(1)
        return feed.recv(1 << 16).hex()


def receive(name: str, count: int) -> None:
    found, error = c_void_p(), c_int()
    query = f"name='{name}' and channel_count>0".encode()
    if call("resolve_bypred", c_int, byref(found), 1, query, 1, PATIENCE) != 1:
        sys.exit(f"{name} was not found")
    inlet = call("create_inlet", c_void_p, found, 360, 0, 1)
    full = call("get_fullinfo", c_void_p, inlet, PATIENCE, byref(error))
    sample = (c_char_p * call("get_channel_count", c_int, full))()
    stamps, samples = [], []
    for _ in range(count):
        stamps.append(
            call(
                "pull_sample_str",
                c_double,
                inlet,
                sample,
                len(sample),
                PATIENCE,
                byref(error),
            )
        )
        samples.append([(value or b"").decode() for value in sample])
    remote, round_trip = c_double(), c_double()
    correction = call(
        "time_correction_ex",
        c_double,
        inlet,
        byref(remote),
        byref(round_trip),
        PATIENCE,
        byref(error),
    )
    result = {
        "xml": call("get_xml", c_char_p, full).decode(),
        "correction": correction,
        "roundtrip": round_trip.value,
        "now": call("local_clock", c_double),
        "error": error.value,
        "stamps": stamps,
        "samples": samples,
    }
    print(json.dumps(result))


if sys.argv[1] == "send":
    send(sys.argv[2:])
elif sys.argv[1] == "mark":
    mark()
elif sys.argv[1] == "capture":
    print(json.dumps({kind: capture(kind) for kind in FORMATS}, indent=0))
else:
    receive(sys.argv[2], int(sys.argv[3]))
