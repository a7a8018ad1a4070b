"""A stand-in for a model provider. It is a script, not a model: a policy function writes every reply.

    def policy(conversation: Conversation, rng: random.Random) -> Reply:
        if not conversation.results:
            return Reply(calls=[Call("lookup", {"order": 7})])
        return Reply("Refunded." if rng.random() < 0.9 else "Sorry.")

    with StandIn(policy) as model:
        subprocess.run(agent, env={**os.environ, **model.variables})

It speaks Chat Completions, Responses, Anthropic Messages and Gemini on loopback, streamed or not, and
rejects what those APIs reject.
"""

from .conversation import Call, Conversation, Message, Policy, Reply
from .server import KEY, StandIn
from .wire import Rejected, Request

__all__ = ["KEY", "Call", "Conversation", "Message", "Policy", "Rejected", "Reply", "Request", "StandIn"]
