"""Carries trials between `elsewise --executor ray` and the workers of a Ray cluster.

It moves files and nothing else. Ray places each trial, and runs it again if its worker dies.
"""

import json
import logging
import os
import sys
import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from elsewise._ray_worker import WorkerDied, run_trial

RETRIES = 5


class Answers:
    """Writes lines to the driver, from any thread."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def send(self, **answer: str) -> None:
        with self._lock:
            print(json.dumps(answer), file=self._stream, flush=True)

    def deliver(self, order: Path, trial: "Future[bytes]") -> None:
        try:
            order.write_bytes(trial.result())
        except Exception as error:  # whatever Ray raises, the driver is waiting for this trial
            self.send(answer=str(order), error=str(error) or repr(error))
        else:
            self.send(answer=str(order))


def serve(answers: Answers) -> None:
    import ray

    ray.init(
        address=os.environ.get("RAY_ADDRESS") or "auto", logging_level=logging.ERROR, log_to_driver=False
    )
    remote: Any = ray.remote  # its type hints know no list of exceptions
    task = remote(num_cpus=1, max_retries=RETRIES, retry_exceptions=[WorkerDied])(run_trial)
    shipments: dict[str, Any] = {}
    for line in sys.stdin:
        request = json.loads(line)
        name, order = request["shipment"], Path(request["order"])
        if name not in shipments:
            shipments[name] = ray.put(Path(name).read_bytes())
        # In a list the reference stays one, so a worker that has the shipment does not fetch it again.
        trial = task.remote(name, [shipments[name]], order.read_bytes())
        trial.future().add_done_callback(partial(answers.deliver, order))


def main() -> None:
    answers = Answers(os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)  # Ray prints
    try:
        serve(answers)
    except Exception as error:
        answers.send(error=str(error) or repr(error))


if __name__ == "__main__":
    main()
