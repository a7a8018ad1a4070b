"""The same twenty steps as a LangGraph graph with SqliteSaver. Prints its forks a second."""

import hashlib
import operator
import sys
import time
from typing import Annotated, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph


class State(TypedDict):
    messages: Annotated[list[str], operator.add]


def step(state: State) -> State:
    return {"messages": [hashlib.shake_128(state["messages"][-1][:32].encode()).hexdigest(500)]}


builder = StateGraph(State)
builder.add_node("step", step)
builder.add_edge(START, "step")
builder.add_conditional_edges("step", lambda state: END if len(state["messages"]) > 20 else "step")
with SqliteSaver.from_conn_string("checkpoints.db") as saver:
    graph = builder.compile(checkpointer=saver)
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": ["begin"]}, thread)
    before = next(each for each in graph.get_state_history(thread) if len(each.values["messages"]) == 10)
    forks = int(sys.argv[1])
    # Processor time, which spares it the waits for its own disk.
    start = time.process_time()
    for number in range(forks):
        fork = graph.update_state(before.config, {"messages": [f"changed {number}"]}, as_node="step")
        assert len(graph.invoke(None, fork)["messages"]) == 21
    print(forks / (time.process_time() - start))
