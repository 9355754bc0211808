#!/usr/bin/env python3
"""Runs a command behind a link with 50 ms for each round trip."""

import os
import queue
import subprocess
import sys
import threading
import time


def carry(source, target):
    on_the_way = queue.Queue()

    def read():
        while data := os.read(source, 1 << 20):
            on_the_way.put((time.monotonic() + 0.025, data))
        os._exit(0)

    threading.Thread(target=read).start()
    while True:
        due, data = on_the_way.get()
        time.sleep(max(0, due - time.monotonic()))
        target.write(data)
        target.flush()


far = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
threading.Thread(target=carry, args=(0, far.stdin)).start()
carry(far.stdout.fileno(), sys.stdout.buffer)
