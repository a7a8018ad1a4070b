"""Passes a run whose last reply is the sum that its question asks for."""

import json
import sys

run = json.load(sys.stdin)
question = run["steps"][0]["input"][-1]["text"]
sys.exit(run["last_reply"] != str(sum(int(word) for word in question.split() if word.isdigit())))
