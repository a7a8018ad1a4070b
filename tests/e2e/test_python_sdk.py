"""What is particular to the Python SDK: types, threads, cancellation and os.fork."""

import inspect
import json
import subprocess
import sys
import typing
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from uuid import UUID

import elsewise
import pydantic
import pytest
from elsewise import _errors, _exact, _values


class Colour(Enum):
    RED = "red"


class Point(typing.NamedTuple):
    x: int
    colour: Colour


@dataclass
class Line:
    ends: tuple[Point, Point]
    length: float = field(init=False, default=0.0)


class Invoice(pydantic.BaseModel):
    due: datetime
    total: Decimal = pydantic.Field(alias="sum")


@dataclass(slots=True)
class Slotted:
    names: list


POINT = Point(1, Colour.RED)
TYPED_VALUES = [
    (bytes, b"\x00\xff"),
    (tuple[int, str], (1, "a")),
    (tuple[bytes, ...], (b"a", b"b")),
    (set[int], {3, 1}),
    (dict[int, Path], {7: Path("/a")}),
    (dict[tuple[int, int], timedelta], {(1, 2): timedelta(days=1)}),
    (Line, Line((POINT, POINT))),
    (list[Invoice], [Invoice(due=datetime(2026, 1, 2), sum=Decimal("1.10"))]),
    (Line | None, None),
    (Line | str, "not found"),
    (UUID | None, UUID(int=5)),
    (Slotted, Slotted(["a"])),
    (int, 2**70),
]


def over_the_wire(value):
    return json.loads(json.dumps(value))


@pytest.mark.parametrize(("hint", "value"), TYPED_VALUES, ids=repr)
def test_a_result_comes_back_as_its_annotated_type(hint, value):
    assert repr(_values.rebuild(over_the_wire(_values.plain(value)), hint)) == repr(value)


@pytest.mark.parametrize(("hint", "given", "got"), [(Line, "down", "down"), (str, {"a": 1}, '{"a": 1}')])
def test_a_substitute_that_does_not_fit_the_annotation_is_handed_on(hint, given, got):
    assert _values.rebuild(given, hint) == got


OTHER_STATE = [{"$type": 1}, Counter("aab"), OrderedDict(b=1), defaultdict(list, a=[1]), deque([1], maxlen=2)]


@pytest.mark.parametrize("value", [value for _, value in TYPED_VALUES] + OTHER_STATE, ids=repr)
def test_state_comes_back_exactly_with_no_annotation(value):
    target = {"stale": 1}
    assert _exact.load(over_the_wire(_exact.save({"new": value})), target) is target
    assert repr(target) == repr({"new": value})


def test_an_item_that_moved_in_a_list_stays_the_same_object():
    first, second = {"id": 1}, {"id": 2}
    queue = [first, second]
    _exact.load([{"id": 2}, {"id": 3}], queue)
    assert queue == [{"id": 2}, {"id": 3}]
    assert queue[0] is second and first == {"id": 1}


def test_state_that_cannot_be_restored_is_refused_when_declared(monkeypatch):
    monkeypatch.setenv("ELSEWISE_SOCKET", "unused")
    with pytest.raises(TypeError, match="changed in place"):
        elsewise.state("count", 3)
    with pytest.raises(TypeError, match="cannot be saved"):
        elsewise.state("files", {"log": sys.__stdout__})


@pytest.mark.parametrize(
    "error",
    [KeyError(7), KeyError("a"), FileNotFoundError(2, "gone", "a.txt"), json.JSONDecodeError("bad", "{", 1)],
    ids=repr,
)
def test_an_error_comes_back_with_its_type_and_text(error):
    revived = _errors.revive(_errors.describe(error), {})
    assert isinstance(revived, type(error))
    assert _errors.describe(revived) == _errors.describe(error)


def test_frameworks_can_still_read_a_tool():
    async def lookup(order: int, fresh: bool = False) -> Line:
        """Finds an order."""

    wrapped = elsewise.tool(lookup)
    assert inspect.iscoroutinefunction(wrapped)
    assert inspect.signature(wrapped) == inspect.signature(lookup)
    assert typing.get_type_hints(wrapped) == typing.get_type_hints(lookup)
    assert (wrapped.__name__, wrapped.__doc__) == ("lookup", "Finds an order.")


def test_importing_the_package_loads_nothing_heavy(env):
    script = "import elsewise, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", script], env=env, text=True).split()
    assert not {"asyncio", "inspect", "json", "random", "socket", "typing"} & set(loaded)


def record_and_replay(cli, source):
    cli.write("agent.py", source)
    recorded = cli.ok("record", "--", "python3", "agent.py")
    assert recorded["outcome"]["passed"], recorded.stderr
    replayed = cli.ok("replay", recorded["run"])
    assert replayed["identical"]
    return cli.ok("show", recorded["run"])["steps"]


def test_threads_and_forked_children_each_get_their_own_answers(cli):
    steps = record_and_replay(
        cli,
        """
        import multiprocessing, elsewise
        from concurrent.futures import ThreadPoolExecutor

        @elsewise.tool
        def double(n):
            return 2 * n

        doubles = list(ThreadPoolExecutor(4).map(double, range(20)))
        with multiprocessing.get_context("fork").Pool(4) as pool:
            doubles += pool.map(double, range(20, 40), 1)
        elsewise.outcome(doubles == list(range(0, 80, 2)))
        """,
    )
    assert len(steps) == 40


@pytest.mark.parametrize("effects", ["memory", "environment"])
def test_a_call_that_timed_out_times_out_again(cli, effects):
    steps = record_and_replay(
        cli,
        f"""
        import asyncio, elsewise

        @elsewise.tool(effects="{effects}")
        async def hang():
            await asyncio.sleep(600)

        try:
            asyncio.run(asyncio.wait_for(hang(), 1.5))
        except asyncio.TimeoutError:
            elsewise.outcome(elsewise.tool(lambda: True, name="fall_back")())
        """,
    )
    assert [step["name"] for step in steps] == ["hang", "fall_back"]


def test_a_skipped_method_returns_its_annotated_type(cli):
    steps = record_and_replay(
        cli,
        """
        from __future__ import annotations
        import dataclasses, elsewise

        @dataclasses.dataclass
        class Order:
            key: bytes

        class Shop:
            @elsewise.tool(effects="environment")
            def find(self, number: OnlyForTypeCheckers, **filters) -> Order:
                return Order(b"k")

        check = elsewise.tool(lambda order: order == Order(b"k"), name="check")
        elsewise.outcome(check(Shop().find(7, new=True)))
        """,
    )
    assert steps[0]["arguments"] == '{"number":7,"new":true}'


def test_an_async_function_behind_a_plain_wrapper_is_awaited_within_its_step(cli):
    steps = record_and_replay(
        cli,
        """
        import asyncio, elsewise

        hidden = elsewise.tool(lambda: asyncio.sleep(0, "done"), name="hidden")
        elsewise.outcome(asyncio.run(hidden()) == "done")
        """,
    )
    assert steps[0]["result"] == "done"
