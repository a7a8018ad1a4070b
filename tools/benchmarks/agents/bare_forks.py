"""The same twenty steps in a forked child, with no harness. Prints its forks a second."""

import gc
import hashlib
import os
import sys
import time

forks = int(sys.argv[1])
gc.freeze()
start = time.perf_counter()
for _ in range(forks):
    if child := os.fork():
        os.waitpid(child, 0)
        continue
    messages = ["begin"]
    for _ in range(20):
        messages.append(hashlib.shake_128(messages[-1][:32].encode()).hexdigest(500))
    os._exit(0)
print(forks / (time.perf_counter() - start))
