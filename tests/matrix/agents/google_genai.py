from desk import PROMPT, TASK, TOOLS
from google import genai

client = genai.Client()
chat = client.chats.create(
    model="stand-in", config={"system_instruction": PROMPT, "tools": [*TOOLS.values()]}
)
print(chat.send_message(TASK).text)
