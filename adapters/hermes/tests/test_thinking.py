"""A signature that is bound to the old context must not follow a brief. Others must."""

import pytest
from run_agent import AIAgent

from scripted import TASK, read_logs

SIGNATURE = "c2lnbmF0dXJl"
ANTHROPIC = {"type": "thinking", "thinking": "The linker.", "signature": SIGNATURE}
COPILOT = {"reasoning_opaque": SIGNATURE, "reasoning_text": "The linker."}
FROM_COPILOT = COPILOT | {"reasoning_details": [{"type": "hermes.native_assistant", **COPILOT}]}


def from_bedrock(**reasoning):
    return {"bedrock_content_blocks": [{"reasoningContent": reasoning}]}


def from_openrouter(format):
    detail = {"type": "reasoning.text", "format": format, "signature": SIGNATURE}
    return {"reasoning_details": [detail]}


BOUND = {
    "anthropic": {"reasoning_details": [ANTHROPIC], "anthropic_content_blocks": [ANTHROPIC]},
    "bedrock": {"reasoning_details": [ANTHROPIC]} | from_bedrock(text="…", signature=SIGNATURE),
    "bedrock without text": from_bedrock(signature=SIGNATURE),
    "bedrock redacted": from_bedrock(redactedContentBase64=SIGNATURE),
    "openrouter": from_openrouter("anthropic-claude-v1"),
    "copilot": FROM_COPILOT,
}
NEEDED = {
    "openrouter": from_openrouter("google-gemini-v1"),
    "copilot": FROM_COPILOT,
    "reasoning content": {"reasoning_content": SIGNATURE},
}


@pytest.fixture
def kept_reply(open_terminal, model, monkeypatch):
    """Hands off in a tool loop whose replies have the given fields."""

    def kept_reply(name, fields):
        monkeypatch.setattr(AIAgent, "model", name)
        model.script = [reply | fields for reply in read_logs(6)]
        open_terminal(threshold="40k").send(TASK)
        reply = model.first_briefed[-2]
        assert reply["tool_calls"]
        return reply

    return kept_reply


@pytest.mark.parametrize("route", BOUND)
def test_claudes_signature_does_not_survive_a_handoff(kept_reply, route):
    assert SIGNATURE not in str(kept_reply("claude-sonnet-4.6", BOUND[route]))


@pytest.mark.parametrize("route", NEEDED)
def test_other_models_keep_their_thinking(kept_reply, route):
    assert NEEDED[route].items() <= kept_reply("gemini-3-pro", NEEDED[route]).items()


def test_answer_that_hermes_puts_back_loses_its_signature(open_terminal, model):
    terminal = open_terminal(keep="off")
    answer = {"role": "assistant", "content": "All is read."}
    model.script = [*read_logs(3), answer | BOUND["bedrock"]]
    terminal.send(TASK)
    history = terminal.conversation_history

    context = terminal.agent.context_compressor.compress(history, force=True)
    context.insert(1, dict(history[-1]))

    assert "<baton-brief" in context[0]["content"]
    assert answer.items() <= context[1].items()
    assert SIGNATURE not in str(context)
