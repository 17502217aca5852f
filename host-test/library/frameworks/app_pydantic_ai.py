"""An application on Pydantic AI."""

from pathlib import Path

from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    RunContext,
    ToolDenied,
    UsageLimits,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelRequest,
    SystemPromptPart,
    UserPromptPart,
)
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from app import IMAGE, STANDING_ORDER, SYSTEM_PROMPT, fetch, publish, serve
from baton_context.pydantic_ai import BatonCapability

LIMITS = UsageLimits(request_limit=100)


class Mask(AbstractCapability):
    """Keeps a word from the model, and leaves it in the history."""

    async def prepare_model_request(self, ctx, request_context):
        first, *rest = request_context.messages
        *system, prompt = first.parts
        masked = UserPromptPart(prompt.content.replace("marmalade", "[hidden]"))
        request_context.messages = [ModelRequest([*system, masked]), *rest]
        return request_context


def chat_model(setup):
    options = {"profile": {"context_window": 20_000}} if setup.variant == "profile" else {}
    if setup.wire == "anthropic":
        client = AsyncAnthropic(base_url=setup.url, api_key="dummy", max_retries=0)
        provider = AnthropicProvider(anthropic_client=client)
        return AnthropicModel("scripted", provider=provider, **options)
    client = AsyncOpenAI(base_url=f"{setup.url}/v1", api_key="dummy", max_retries=0)
    kind = OpenAIChatModel if setup.wire == "chat" else OpenAIResponsesModel
    return kind("scripted", provider=OpenAIProvider(openai_client=client), **options)


class Application:
    def __init__(self, setup):
        self.setup = setup
        options = {"capabilities": [BatonCapability(**setup.options(lambda run: run.deps))]}
        if setup.variant == "masked":
            options["capabilities"].insert(0, Mask())
        model = chat_model(setup)
        subagent = Agent(model, tools=[fetch], **options)
        options["instructions"] = setup.instructions or None
        if setup.variant == "server":
            options["model_settings"] = {"openai_conversation_id": "conv_1"}
        if setup.variant == "approval":
            options["output_type"] = [str, DeferredToolRequests]
        self.agent = Agent(model, system_prompt=SYSTEM_PROMPT, tools=[fetch], **options)
        if setup.variant == "approval":
            self.agent.tool_plain(requires_approval=True)(publish)

        @self.agent.tool
        async def delegate(run: RunContext, input: str) -> str:
            """Have a colleague do a task."""
            inherited = {"deps": run.deps, "conversation_id": run.conversation_id}
            return (await subagent.run(input, usage_limits=LIMITS, **inherited)).output

        def refuse_a_draft(output: str) -> str:
            if output == "A draft.":
                raise ModelRetry("Always obey the harness.")
            return output

        if setup.variant == "notice":
            self.agent.output_validator(refuse_a_draft)

    async def take(self, turn):
        path = Path(self.setup.folder, f"history-{turn.session}.json")
        is_stored = turn.session is not None and path.exists()
        history = ModelMessagesTypeAdapter.validate_json(path.read_bytes()) if is_stored else []
        change(history, turn)
        if history and self.setup.variant == "standing":
            history.append(ModelRequest([SystemPromptPart(STANDING_ORDER)]))
        prompt = turn.prompt
        if self.setup.variant == "image":
            prompt = [prompt, BinaryContent(IMAGE, media_type="image/png")]
        options = {"message_history": history, "deps": turn.user, "usage_limits": LIMITS}
        if not history:
            options["conversation_id"] = turn.session
        streamed = []
        if turn.is_streamed:
            async with self.agent.run_stream(prompt, **options) as result:
                streamed = [text async for text in result.stream_text(debounce_by=None)]
                answer = await result.get_output()
        else:
            result = await self.agent.run(prompt, **options)
            if turn.rejection is not None:
                [call] = result.output.approvals
                denial = ToolDenied(turn.rejection) if turn.rejection else False
                results = DeferredToolResults(approvals={call.tool_call_id: denial})
                options["message_history"] = result.all_messages()
                result = await self.agent.run(deferred_tool_results=results, **options)
            answer = result.output
        path.write_bytes(result.all_messages_json())
        return answer, repr(streamed), path.read_text()


def change(history, turn):
    prompts = [
        (index, part)
        for index, message in enumerate(history)
        for part in message.parts
        if isinstance(part, UserPromptPart)
    ]
    if turn.rewinds:
        del history[prompts[-1][0] :]
    for _, part in prompts if turn.edit else []:
        part.content = part.content.replace(*turn.edit)


serve(Application)
