from agents import Agent, Runner, function_tool
from desk import PROMPT, TASK, TOOLS

agent = Agent("clerk", instructions=PROMPT, model="stand-in", tools=[*map(function_tool, TOOLS.values())])
print(Runner.run_sync(agent, TASK).final_output)
