"""What holds on Codex alone: its two routes, the two ways in for a brief, and the guards."""

import json
import re
import shutil
import tomllib
from dataclasses import replace

import pytest

from codex import Codex, CodexFreshWindow, CodexOnOpenAI
from installs import REPOSITORY
from marks import on
from model import SUMMARY, WINDOW
from sandbox import wait_for
from wire import Batch, Call, Refuse, Say
from work import FINISHED, RULE, TASK, filler

PIN = "Never touch the okapi database."
UNSEEN = "heron-48213"
FULL = WINDOW * 19 // 20


fresh = on(CodexFreshWindow)
both_routes = on(Codex, CodexFreshWindow)


def last_step(host):
    """Its result fills the window, and stands nowhere in its call."""
    return replace(host.shell_call("echo heron-$((48000 + 213))"), tokens=FULL)


def fill_the_window(host):
    host.model.script(last_step(host), Say(FINISHED))


def assert_fresh_window_with_one_brief(request):
    [brief] = request.briefs
    assert RULE in brief
    assert UNSEEN in request.text.replace(brief, "")
    assert not any("call_id" in item for item in request.messages)


def stored(sandbox):
    return "".join(file.read_text() for file in sandbox.store.rglob("*") if file.is_file())


def installed_program(host):
    return host.sandbox.home / ".local/share/baton/codex/plugin/bin/baton"


def upgrade(host):
    later = host.sandbox.root / "baton"
    later.write_bytes(installed_program(host).read_bytes() + b"a later build")
    later.chmod(0o755)
    host.sandbox.run([later, "install", "codex"])


def break_program(program):
    program.unlink()
    program.write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o755)


def silence_the_server(host):
    """A server of that name that cannot start hides the plugin's."""
    text = host.config.read_text().replace("required = true", "required = false")
    host.config.write_text(text)
    break_program(installed_program(host))


# The default route


@on(CodexOnOpenAI)
def test_brief_follows_each_of_the_providers_opaque_summaries(host, model):
    model.script(last_step(host), last_step(host), Say(FINISHED))

    assert FINISHED in host.run(TASK)

    assert len(model.handoffs) == 2
    request = model.turns[-1]
    [brief] = request.briefs
    assert RULE in brief
    assert request.text.index(SUMMARY) < request.text.index(brief)
    assert not model.rejections


@on(Codex)
def test_broken_program_costs_only_the_brief(bare_host, model):
    program = bare_host.add_baton()
    break_program(program)
    bare_host.accept_plugin()
    fill_the_window(bare_host)

    assert FINISHED in bare_host.run(TASK)

    assert SUMMARY in model.turns[-1].text
    assert not model.handoffs


@both_routes
def test_compact_then_quit_and_resume_gives_one_brief(host, model):
    conversation = host.converse()
    conversation.send(TASK)
    conversation.compact()
    conversation.close()

    for prompt in ("Go on.", "And once more."):
        conversation = host.converse(resume=True)
        conversation.send(prompt)
        conversation.close()
        [brief] = model.turns[-1].briefs
        assert RULE in brief


@fresh
def test_thread_that_overflowed_goes_on_after_compact(host, model):
    too_long = Refuse(400, "Your input exceeds the context window.", "context_length_exceeded")
    model.script(replace(last_step(host), tokens=None), too_long, Say(FINISHED))
    conversation = host.converse()
    assert "ran out of room" in conversation.send(TASK)

    conversation.compact()

    assert FINISHED in conversation.send("Go on.")
    assert_fresh_window_with_one_brief(model.turns[-1])


# The fresh window


@fresh
def test_server_alone_gives_the_brief_while_an_upgrade_waits_for_trust(host, model):
    upgrade(host)
    fill_the_window(host)

    assert FINISHED in host.run(TASK)

    assert_fresh_window_with_one_brief(model.turns[-1])
    assert not model.turns[0].briefs
    assert FINISHED not in host.sandbox.recorded(), "no hook has run"


@fresh
def test_hook_alone_gives_the_brief_if_the_server_does_not_answer(host, model):
    silence_the_server(host)
    fill_the_window(host)

    assert FINISHED in host.run(TASK)

    assert_fresh_window_with_one_brief(model.turns[-1])
    [holder] = [item for item in model.turns[-1].messages if "<baton-brief" in json.dumps(item)]
    assert "<context_window>" not in json.dumps(holder)


@fresh
def test_brief_that_a_quit_has_lost_comes_on_resume(host, model):
    silence_the_server(host)
    conversation = host.converse()
    conversation.send(TASK)
    conversation.compact()
    conversation.close()

    host.converse(resume=True).send("Go on.")

    [brief] = model.turns[-1].briefs
    assert RULE in brief


@fresh
def test_batch_of_results_as_large_as_the_window_is_carried_in_part(host, model):
    def read_log(number):
        log = host.sandbox.project / f"{number}.log"
        log.write_text(f"{filler(log.name)}end of log {number}.")
        return host.shell_call(f"cat {log.name}")

    model.script(Batch([read_log(number) for number in range(28)]), Say(FINISHED))

    assert FINISHED in host.run(TASK)

    _, request = model.turns
    carried = request.text.replace(request.briefs[0], "")
    assert all(f"end of log {number}." in carried for number in range(28))
    assert request.tokens < WINDOW * 0.7


@fresh
def test_off_clears_the_setting_and_the_loaded_thread_still_gets_a_brief(host, model):
    conversation = host.converse()
    assert "its own summaries again" in conversation.send("/baton off")
    assert "token_budget" not in host.config.read_text()
    fill_the_window(host)

    assert FINISHED in conversation.send(TASK)

    assert_fresh_window_with_one_brief(model.turns[-1])
    assert RULE not in stored(host.sandbox)
    conversation.close()
    fill_the_window(host)
    assert FINISHED in host.converse(resume=True).send("Go on.")
    assert SUMMARY in model.turns[-1].text
    assert not model.turns[-1].briefs


@fresh
def test_subagent_gets_a_brief_of_its_own_steps(host, model):
    task = {"task_name": "scout", "message": "Find the port."}
    wait = Call("collaboration.wait_agent", {"timeout_ms": 60_000})
    lead = iter([Call("collaboration.spawn_agent", task), wait])
    scout = iter([last_step(host)])

    def is_scouts(request):
        return "Agent name: /root/scout" in request.text

    model.agent = lambda request: next(scout if is_scouts(request) else lead, Say(FINISHED))

    assert FINISHED in host.run(TASK)

    [handoff] = model.handoffs
    assert is_scouts(handoff)
    assert "Your assignment" in handoff.briefs[0]
    assert UNSEEN in handoff.text.replace(handoff.briefs[0], "")
    assert len(json.loads(host.baton("sessions", "--json"))["sessions"]) == 1


@fresh
def test_store_that_cannot_be_written_does_not_cost_the_brief(host, model):
    host.sandbox.store.write_text("A file is in the way.")
    fill_the_window(host)

    assert FINISHED in host.run(TASK)

    assert_fresh_window_with_one_brief(model.turns[-1])


@fresh
def test_plugin_that_is_removed_by_hand_leaves_a_server_that_answers(host, model):
    host.sandbox.run(host.command("plugin", "remove", "baton@baton"))
    fill_the_window(host)

    assert FINISHED in host.run(TASK)

    assert_fresh_window_with_one_brief(model.turns[-1])


@fresh
def test_revert_and_fork_leave_out_what_was_taken_back(host, model):
    conversation = host.converse()
    conversation.send(TASK)
    conversation.send("Use teapots.")
    conversation.compact()
    conversation.request(
        "thread/revert", threadId=conversation.thread, beforeTurnId=conversation.turns[1]
    )

    for prompt in ("Use kettles.", "Use urns."):
        fill_the_window(host)
        conversation.send(prompt)
        assert_fresh_window_with_one_brief(model.turns[-1])
        assert all(words in model.turns[-1].briefs[0] for words in ("Use kettles.", prompt))
        assert "Use teapots." not in model.turns[-1].text
        fork = conversation.request("thread/fork", threadId=conversation.thread)
        conversation.thread = fork["thread"]["id"]


@fresh
def test_thread_from_before_the_install_is_left_whole_until_it_is_full(bare_host, model):
    bare_host.run(TASK)
    bare_host.add_baton()
    fill_the_window(bare_host)

    assert FINISHED in bare_host.run("Go on.", resume=True)

    assert not model.turns[1].briefs
    assert_fresh_window_with_one_brief(model.turns[2])


# The guards


def assert_turn_ended_with_the_history_whole(host, shown):
    assert FINISHED not in shown
    assert len(host.model.turns) == 1
    assert not any('"type":"compacted"' in file.read_text() for file in host.rollouts())


@fresh
def test_codex_does_not_start_without_the_server(host, model):
    installed_program(host).unlink()

    result = host.sandbox.run(host.command("exec", *host.arguments, TASK), check=False)

    assert result.returncode
    assert "notes" in result.stderr
    assert not model.requests


@fresh
def test_program_that_breaks_in_mid_turn_ends_the_turn(bare_host, model):
    program = bare_host.add_baton()
    model.agent = lambda _: break_program(program) or last_step(bare_host)

    assert_turn_ended_with_the_history_whole(bare_host, bare_host.converse().send(TASK))


@fresh
def test_thread_that_codex_does_not_save_is_never_emptied(host):
    conversation = host.app_server()
    opened = conversation.request("thread/start", cwd=str(host.sandbox.project), ephemeral=True)
    conversation.thread = opened["thread"]["id"]
    fill_the_window(host)

    shown = conversation.send(TASK)

    assert_turn_ended_with_the_history_whole(host, shown)
    assert "does not save this thread" in shown


@fresh
def test_thread_that_is_open_during_an_uninstall_is_not_emptied(host, model):
    conversation = host.converse()

    def uninstall(_):
        host.baton("uninstall", "codex")
        return last_step(host)

    model.agent = uninstall

    assert_turn_ended_with_the_history_whole(host, conversation.send(TASK))


@on(CodexOnOpenAI)
@pytest.mark.parametrize("switch", ["on", "off"])
def test_users_own_token_budget_never_ends_a_turn(host, switch):
    own = '[features.token_budget]\nenabled = true\nguidance_message = "Keep notes."\n'
    host.config.write_text(f"{host.config.read_text()}\n{own}")
    host.baton(switch)
    conversation = host.app_server()
    opened = conversation.request("thread/start", cwd=str(host.sandbox.project), ephemeral=True)
    conversation.thread = opened["thread"]["id"]
    fill_the_window(host)

    assert FINISHED in conversation.send(TASK)

    assert not host.model.of_kind("summary")


# Installing


@fresh
def test_install_says_the_risks_first_and_off_or_uninstall_undoes_it(bare_host):
    def settings():
        return tomllib.loads(bare_host.config.read_text())

    before = bare_host.config.read_text()
    output = bare_host.baton("install", "codex", "--fresh-window", "--dry-run")
    assert output.index("has not finished") < output.index("subagents") < output.index("Would")
    assert bare_host.config.read_text() == before

    for undo in (["off"], ["uninstall", "codex"]):
        bare_host.add_baton()
        assert settings()["features"]["token_budget"]["enabled"]
        bare_host.baton(*undo)
        assert "token_budget" not in settings()["features"]
        assert "mcp_servers" not in settings()
    assert bare_host.config.read_text().strip() == before.strip()


@fresh
def test_install_leaves_a_users_own_server_of_that_name_alone(bare_host):
    before = bare_host.config.read_text() + '[mcp_servers.notes]\ncommand = "my-notes"\n'
    bare_host.config.write_text(before)

    assert "`mcp_servers.notes` of its own" in bare_host.baton("install", "codex", "--fresh-window")

    assert bare_host.config.read_text() == before


@on(Codex)
def test_codex_installs_the_package_with_its_own_commands(bare_host, model, sandbox):
    package = shutil.copytree(REPOSITORY / "dist/codex", sandbox.root / "a marketplace")
    sandbox.run(bare_host.command("plugin", "marketplace", "add", package))
    sandbox.run(bare_host.command("plugin", "add", "baton@baton"))
    bare_host.accept_plugin()
    fill_the_window(bare_host)

    bare_host.run(TASK)

    assert RULE in model.turns[-1].briefs[0]
    settings = json.loads(bare_host.baton("status", "--json"))["settings"]
    del settings["retain"]  # It can only be saved, and has no variable.
    for server in json.loads((package / "plugin/.mcp.json").read_text())["mcpServers"].values():
        assert {f"BATON_{name.upper()}" for name in settings} < set(server["env_vars"])


@both_routes
def test_doctor_names_the_hooks_that_an_upgrade_has_left_untrusted(host):
    host.run("Hello.")
    assert "Nothing is wrong" in host.baton("doctor")

    upgrade(host)

    diagnosis = host.baton("doctor")
    assert all(part in diagnosis for part in ("not trusted", "preCompact", "sessionStart"))
    host.accept_plugin()
    assert "Nothing is wrong" in host.baton("doctor")


@on(Codex)
def test_each_hook_has_a_line_for_windows_that_starts_the_same_program(host):
    """There the shell is PowerShell or cmd, and they read a quoted program in different ways."""
    [file] = host.settings.glob("plugins/cache/baton/baton/*/hooks/hooks.json")
    groups = json.loads(file.read_text())["hooks"].values()
    hooks = [hook for [group] in groups for hook in group["hooks"] if "command" in hook]
    for hook in hooks:
        hook["command"] = hook["commandWindows"]
    file.write_text(json.dumps({"hooks": {"Stop": [{"hooks": hooks}]}}))

    [listed] = host.app_server().request("hooks/list", cwds=[str(host.sandbox.project)])["data"]

    line = rf'cmd /d /c call "{file.parents[1]}\bin\baton.exe" codex hook'
    assert [hook["command"] for hook in listed["hooks"]] == [line] * 3


# Commands and memory


@on(Codex)
def test_command_reaches_no_model_and_a_project_pin_reaches_the_next_thread(host, model):
    conversation = host.converse()
    assert "$baton VERB" in conversation.send("/baton help")
    assert "Nothing is wrong" in conversation.send("/baton doctor")
    assert "180k, in a window of 200k" in conversation.send("/baton")
    assert "only when the host would compact" in conversation.send("/baton threshold 100k")
    conversation.send(f"/baton pin --project {PIN}")
    assert not model.requests

    assert "Baton records your sessions" in conversation.send("$batons are no command.")
    host.run("Hello.")

    assert [request.text.count(PIN) for request in model.turns] == [1, 1]
    assert "$baton pin" not in model.turns[0].text


@on(Codex)
def test_work_that_met_a_usage_limit_goes_on_in_another_thread(host, model):
    model.script(host.shell_call("echo probed"), Refuse(400, "You have hit your usage limit."))
    host.converse().send(TASK)
    model.script(Say("Carried on."))

    assert "Carried on." in host.run("$baton take --last")

    [brief] = model.turns[-1].briefs
    assert all(part in brief for part in (RULE, "Carry on", "probed"))
    fill_the_window(host)
    host.run("Go on.", resume=True)
    assert RULE in model.turns[-1].briefs[-1]
    assert "$baton take" not in model.turns[-1].briefs[-1]


@on(Codex)
def test_turn_that_the_user_interrupted_no_longer_counts_as_running(host, model):
    def is_running():
        return [
            each["is_running"] for each in json.loads(host.baton("sessions", "--json"))["sessions"]
        ]

    model.script(host.shell_call("sleep 60 # waiting"))
    conversation = host.converse()
    thread, prompt = conversation.thread, [{"type": "text", "text": TASK}]
    turn = conversation.request("turn/start", threadId=thread, input=prompt)["turn"]["id"]
    conversation.process.read_until(lambda event: "# waiting" in json.dumps(event))
    wait_for(lambda: "# waiting" in host.baton("recall", "sleep"), "the call to be on record")
    assert is_running() == [True]

    conversation.run_turn("turn/interrupt", turnId=turn)

    assert is_running() == [False]


@fresh
def test_recall_from_a_script_needs_no_approval_in_codexs_sandbox(host, model):
    settings = host.config.read_text().replace("danger-full-access", "read-only")
    host.config.write_text(settings.replace('"never"', '"on-request"'))
    host.run(PIN)
    model.script(Call("exec", 'text(await tools.mcp__baton__recall({ query: "okapi" }))'))

    host.converse().send("Which database is off limits?")

    assert PIN in model.turns[-1].latest


@on(CodexOnOpenAI)
def test_terminal_asks_for_trust_and_shows_a_commands_reply(bare_host, model, sandbox):
    [suggested] = re.findall(r"`(\$baton.*?)`", bare_host.baton("install", "codex"))
    trusted = f'[projects."{sandbox.project}"]\ntrust_level = "trusted"\n'
    bare_host.config.write_text(f"{bare_host.config.read_text()}\n{trusted}")
    terminal = sandbox.terminal(bare_host.command("--no-alt-screen"))
    terminal.wait_for("Trust all")
    terminal.press("Down")
    terminal.press("Enter")
    terminal.wait_for("YOLO mode")

    terminal.enter(suggested)
    terminal.wait_for("Blocked by hook")
    terminal.enter(f"$baton pin {PIN}")
    terminal.wait_for("Pinned")

    assert not model.turns
