"""Opens and scrolls a store of 10,000 runs and a run of 5,000 steps in headless Chromium."""

import json
import random
import statistics
from typing import Any

from headless import chromium, viewing
from playwright.sync_api import Browser
from rig import BINARY, rig

RUNS, STEPS, REPEATS, FRAMES = 10_000, 5_000, 3, 100

NOTE_FIRST_ROWS = """
window.opened = new Promise((resolve) => {
  const look = () => document.querySelector("[role=option]") ? setTimeout(() => resolve(performance.now()))
                                                              : requestAnimationFrame(look);
  look();
});
"""
SCROLL = """async (frames) => {
  const list = document.querySelector("[role=listbox]");
  const times = [];
  for (let frame = 0; frame <= frames; ++frame) {
    times.push(await new Promise(requestAnimationFrame));
    list.scrollTop += 150;
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def conversation(rng: random.Random, calls: int) -> dict[str, Any]:
    """Has two steps for each call, the last of which is a reply. A result is about 1 KB."""

    def words(count: int) -> str:
        return " ".join(f"{rng.getrandbits(24):x}" for _ in range(count))

    messages: list[dict[str, Any]] = [{"role": "user", "content": words(20)}]
    for number in range(calls):
        function = {"name": "search", "arguments": json.dumps({"query": words(4)})}
        call = {"id": f"call-{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": words(25), "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": words(140)})
    return {"model": "a-model", "messages": messages, "reward": rng.randrange(2)}


def visit(browser: Browser, url: str) -> list[float]:
    """The time to the first rows and for one frame of scrolling: by the clock, and in the page's thread."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu_ms() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(1000 * float(each["value"]) for each in metrics if each["name"] == "ThreadTime")

        page.add_init_script(NOTE_FIRST_ROWS)
        page.goto(url)
        opened, opening_cpu = page.evaluate("opened"), cpu_ms()
        frame = statistics.mean(page.evaluate(SCROLL, FRAMES))
        return [opened, opening_cpu, frame, (cpu_ms() - opening_cpu) / FRAMES]


def measure(browser: Browser, name: str, url: str) -> None:
    visits = [visit(browser, url) for _ in range(REPEATS)]
    print(f"{name:<24}", *(f"{statistics.median(column):>12.1f}" for column in zip(*visits, strict=True)))


def main() -> None:
    rng = random.Random(0)
    with rig() as bench, chromium() as browser:
        short = (json.dumps(conversation(rng, 1)) for _ in range(RUNS - 1))
        (bench.workspace / "short.jsonl").write_text("\n".join(short))
        (bench.workspace / "long.json").write_text(json.dumps(conversation(rng, STEPS // 2)))
        bench.elsewise("import", "short.jsonl")
        long_run = bench.elsewise("import", "long.json")["runs"][0]["run"]
        bench.elsewise("report", long_run, "-o", "long.html")

        print(f"{'median, in ms':<24}", *(f"{name:>12}" for name in ("open", "its CPU", "frame", "its CPU")))
        with viewing(BINARY, bench.workspace, bench.env) as url:
            measure(browser, f"{RUNS:,} runs", url)
            measure(browser, f"{STEPS:,} steps, served", f"{url}#/run/{long_run}")
        measure(browser, f"{STEPS:,} steps, as a file", (bench.workspace / "long.html").as_uri())


if __name__ == "__main__":
    main()
