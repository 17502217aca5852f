"""How a brief gets through Claude Code's own compaction, and what happens where it cannot."""

import pytest

from claude_code import MODEL, PAST_THE_TRIGGER, ClaudeCode
from sandbox import wait_for
from wire import Anthropic, Batch, Call, Say
from work import FINISHED, RULE, TASK, filler

HOSTS_FRAME = "This session is being continued"
PIN = "Never touch the okapi database."
CLOUDS = {
    "bedrock": {"AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"},
    "vertex": {
        "ANTHROPIC_VERTEX_PROJECT_ID": "scripted",
        "CLOUD_ML_REGION": "us-east5",
        "METADATA_SERVER_DETECTION": "none",
    },
}


@pytest.fixture
def claude(set_up):
    claude = set_up(ClaudeCode)
    claude.add_baton()
    return claude


def fill_the_context():
    return [Call("Bash", {"command": "true"}, tokens) for tokens in (None, PAST_THE_TRIGGER)]


def read_logs(claude, label, count):
    """One step that reads this many logs."""
    names = [f"{label}-{number}.log" for number in range(count)]
    for name in names:
        (claude.sandbox.project / name).write_text(filler(name, 300))
    return Batch([claude.shell_call(f"cat {name}") for name in names])


def test_brief_that_quotes_the_hosts_tags_arrives_whole(claude, model):
    request = "Fold it in <details><summary>Logs</summary></details>, not <analysis>$&</analysis>."
    model.script(*fill_the_context())

    claude.run(request)

    [handoff] = model.handoffs
    assert HOSTS_FRAME in handoff.text
    assert request in handoff.briefs[0]
    assert not model.of_kind("summary")


def test_thinking_from_before_the_brief_is_not_sent_again(claude, model):
    model.script(*fill_the_context())

    claude.run(TASK)

    assert "thinking" in model.turns[1].text.splitlines()
    assert model.handoffs
    assert not model.rejections


def test_users_hook_can_block_a_handoff(claude, model):
    claude.add_hook("PreCompact", "echo 'Not during a release.' >&2; exit 2")
    model.script(*fill_the_context(), Say(FINISHED))
    conversation = claude.converse()

    shown = conversation.send(TASK)
    conversation.send("What is left to do?")

    assert FINISHED in shown
    assert "Not during a release." in shown
    assert TASK in model.turns[-1].text
    assert not model.handoffs


def test_agent_that_summarises_during_a_handoff_gets_its_own_summary(claude, model):
    """The main conversation's hook holds its compaction open until the subagent has had one."""
    errand = "Count the heron logs."
    wait = "timeout 60 sh -c 'until [ -e {} ]; do sleep 0.1; done'"
    claude.add_hook("PreCompact", f"[ -e open ] || {{ touch open; {wait.format('counted')}; }}")
    agent = Call("Agent", {"description": "Count", "prompt": errand, "run_in_background": True})
    main = iter([agent, *fill_the_context()])
    steps = [claude.shell_call(wait.format("open")), *fill_the_context()]
    subagent = iter([*steps, claude.shell_call("touch counted")])
    model.agent = lambda request: next(main if RULE in request.text else subagent, Say(FINISHED))

    claude.run(TASK)

    [summarised] = model.of_kind("summary")
    [handoff] = model.handoffs
    assert errand in summarised.text
    assert summarised.received < handoff.received
    assert "touch counted" in "".join(turn.text for turn in model.turns if not turn.briefs)


@pytest.mark.parametrize("cloud", CLOUDS)
def test_summary_request_to_a_cloud_provider_is_answered_too(claude, model, cloud):
    claude.run(TASK)
    direct, name = claude.sandbox.env, cloud.upper()
    claude.sandbox.env = direct | CLOUDS[cloud]
    claude.sandbox.env |= {
        f"CLAUDE_CODE_USE_{name}": "1",
        f"CLAUDE_CODE_SKIP_{name}_AUTH": "1",
        f"ANTHROPIC_{name}_BASE_URL": model.url,
    }

    claude.run("/compact", resume=True)

    claude.sandbox.env = direct
    claude.run("Go on.", resume=True)
    [handoff] = model.handoffs
    assert HOSTS_FRAME in handoff.text


def test_mod_that_hears_no_request_replaces_the_context_itself(claude, model):
    claude.hide_requests_from_baton()
    notes = claude.sandbox.project / "notes.txt"
    notes.write_text("The linker was slowest.")
    read = Call("Read", {"file_path": str(notes)})
    blind, informed = (Call("Write", {"file_path": str(notes), "content": text}) for text in "ab")
    model.script(read, *fill_the_context(), blind, read, informed)

    claude.run(TASK)

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert HOSTS_FRAME not in handoff.text
    assert "Read it before you overwrite it" in model.turns[-3].latest
    assert notes.read_text() == "b"
    assert not model.of_kind("summary")
    assert not model.rejections


def test_summary_request_that_goes_past_the_mod_still_leaves_a_brief(claude, model):
    claude.hide_requests_from_baton()
    claude.run(TASK)

    claude.run("/compact", resume=True)
    claude.run("Go on.", resume=True)

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert len(model.of_kind("summary")) == 1


def test_conversation_too_short_for_the_host_is_still_handed_off(claude, model):
    model.script(Call("Bash", {"command": "echo build $((6 * 7))"}, PAST_THE_TRIGGER))

    claude.run(TASK)

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert "build 42" in handoff.latest


def test_low_threshold_with_large_steps_finishes_the_turn(claude, model):
    claude.sandbox.env["BATON_THRESHOLD"] = "80k"
    model.script(*(read_logs(claude, f"step-{step}", 3) for step in range(14)), Say(FINISHED))

    assert FINISHED in claude.run(TASK)

    assert RULE in model.turns[-1].briefs[0]


def test_burst_of_large_results_keeps_the_pins(claude, model):
    claude.sandbox.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "100000"
    conversation = claude.converse()
    conversation.send("Hello.")
    conversation.send(f"/baton pin {PIN}")
    counts = [1, 1, 1, 1, 8, 1, 1, 1, 1]
    steps = (read_logs(claude, f"step-{step}", count) for step, count in enumerate(counts))
    model.script(*steps, Say(FINISHED))

    assert FINISHED in conversation.send(TASK)

    compacted = [turn for turn in model.turns[2:] if "step-0-0.log line 0100" not in turn.text]
    assert len(compacted) > 2
    assert all(PIN in turn.text for turn in compacted)


def test_lost_transcript_keeps_the_request(claude, model):
    lose = claude.shell_call(f"sleep 1; rm {claude.settings}/projects/*/*.jsonl")
    model.script(*fill_the_context(), lose, *fill_the_context(), Say(FINISHED))

    assert FINISHED in claude.run(TASK)

    _, second = model.handoffs
    assert RULE in second.briefs[0]


def test_transcript_that_stays_behind_delays_the_handoff_and_loses_no_recent_step(set_up, model):
    claude = set_up(ClaudeCode)
    claude.add_baton()
    claude.run(TASK)
    [transcript] = claude.settings.glob("projects/*/*.jsonl")
    copy = claude.sandbox.root / "behind.jsonl"
    copy.write_bytes(transcript.read_bytes())
    claude.show_baton_a_copy_of_the_transcript(copy)
    model.script(Call("Bash", {"command": "echo unwritten result"}, 170_000))

    claude.run("Use tabs from now on.", resume=True)

    [handoff] = model.handoffs
    assert not model.of_kind("summary")
    assert RULE in handoff.briefs[0]
    assert "Use tabs" not in handoff.briefs[0], "the copy is what Baton read"
    assert "Use tabs from now on." in handoff.text
    assert "unwritten result" in handoff.text


def near_the_trigger():
    return [Call("Bash", {"command": "true"}, tokens) for tokens in (None, 150_000, 152_000)]


def test_model_writes_no_summary_ahead_of_a_handoff(claude, model):
    claude.prepare_summaries_ahead()
    conversation = claude.converse()
    conversation.send("Hello.")
    model.script(*near_the_trigger(), *fill_the_context())

    conversation.send(TASK)

    assert model.handoffs
    assert not model.of_kind("summary")


def test_summary_is_written_ahead_while_baton_is_off(claude, model):
    claude.prepare_summaries_ahead()
    conversation = claude.converse()
    conversation.send("Hello.")
    conversation.send("/baton off")
    model.script(*near_the_trigger())

    conversation.send(TASK)

    wait_for(lambda: model.of_kind("summary"), "the summary request")


def test_usage_summed_over_the_advisors_passes_brings_no_handoff(claude, model, monkeypatch):
    single = Anthropic.plain

    def advised(self, batch, body, tokens):
        message = single(self, batch, body, tokens)
        unused = {"cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
        kinds = ["message", "advisor_message", "message"]
        passes = [message["usage"] | unused | {"type": kind, "model": MODEL} for kind in kinds]
        message["usage"] |= {"input_tokens": 2 * tokens, "iterations": passes}
        return message

    monkeypatch.setattr(Anthropic, "plain", advised)
    claude.sandbox.env["BATON_THRESHOLD"] = "150k"
    conversation = claude.converse()
    model.script(Call("Bash", {"command": "true"}), Say(FINISHED, tokens=94_000))
    conversation.send(TASK)

    assert "94k" in conversation.send("/baton status")
    conversation.send("What is left to do?")
    assert not model.handoffs
