from desk import PROMPT, TASK, TOOLS
from smolagents import OpenAIModel, ToolCallingAgent, tool

tools = [*map(tool, TOOLS.values())]
agent = ToolCallingAgent(tools, OpenAIModel("stand-in"), instructions=PROMPT, verbosity_level=-1)
print(agent.run(TASK))
