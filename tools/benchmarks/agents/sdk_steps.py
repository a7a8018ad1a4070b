"""Steps through the SDK, each answering with 1 KB that depends on the one before. Usage: MODE [STEPS]"""

import hashlib
import sys

import elsewise


@elsewise.tool(effects="environment")
def step(last: str) -> str:
    return hashlib.shake_128(last.encode()).hexdigest(500)


def main() -> None:
    messages = ["begin"]
    for number in range(int(sys.argv[2]) if len(sys.argv) > 2 else 20):
        # One draw after the fork makes every pair's messages its own, so the store can share none.
        salt = elsewise.random().random() if number == 10 else ""
        messages.append(step(f"{messages[-1][:32]}{salt}"))
    elsewise.outcome(messages[-1] < "8")


if sys.argv[1] == "plain":
    main()
else:
    elsewise.start(main, reentrant=sys.argv[1] == "reentrant")
