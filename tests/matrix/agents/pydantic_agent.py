from desk import PROMPT, TASK, TOOLS
from pydantic_ai import Agent

agent = Agent("anthropic:stand-in", instructions=PROMPT, tools=[*TOOLS.values()])
print(agent.run_sync(TASK).output)
