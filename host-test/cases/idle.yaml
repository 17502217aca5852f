# The first prompt after a pause. These hosts have a window of a million, so no threshold is near.

- name: a prompt after a pause goes out with a brief, once
  host: &host { window: 1000000, wall: 967000, environment: { BATON_IDLE: "on" } }
  steps:
    - do: &large [{ do: work }, { prompt: Read every log. }, { agent: All are read., usage: 300000, turn: finished }]
    - { wait: 59m, prompt: Is any empty?, never: &handoff [replace-context|request-compaction|open-session|move-trigger] }
    - { agent: None is., usage: 300100, turn: finished }
    - wait: 61m
      prompt: Which was the longest?
      expect:
        - { replace-context: { brief: [Never push to main, { not: Wait for the user }], carry-on: null }, times: 1 }
        - { notify: follows a pause.*Handed off at 300k }
      never: [submit]
      context: Which was the longest
    - { turn: paused, never: *handoff }
    - { agent: The first., usage: 40000, turn: finished }
    - { wait: 2h, prompt: And the shortest?, never: *handoff }

- name: a new process takes the pause from the transcript, and a command is no request
  host: *host
  steps:
    - { do: *large }
    - { wait: 30m, restart: true, prompt: Is any empty?, never: *handoff }
    - { agent: None is., usage: 300100, turn: finished }
    - { wait: 2h, restart: true, command: write }
    - { restart: true, prompt: Which was the longest?, expect: [replace-context] }

- name: a refused request warms no cache
  host: *host
  steps:
    - { do: *large }
    - { wait: 40m, prompt: Is any empty?, turn: paused, never: *handoff }
    - { turn: { refused: { status: 529, message: Overloaded } } }
    - { wait: 40m, prompt: Try again., expect: [replace-context] }

- name: a host that cannot replace its context at the prompt does so before the request
  host: { <<: *host, abilities: [inject] }
  steps:
    - { do: *large }
    - { wait: 2h, prompt: Which was the longest?, never: *handoff }
    - set: { abilities: [request-compaction] }
      turn: paused
      expect: [request-compaction, { replace-context: { keep-last: 1 } }]

- name: a call that a kill left without its result does not keep the cold context
  host: *host
  steps:
    - { do: *large }
    - { prompt: Build it., usage: 300100 }
    - { row: { kind: call, id: killed, tool: bash, command: make } }
    - { wait: 2h, restart: true, prompt: Did it build?, expect: [{ replace-context: { keep-last: 1 } }] }

- name: a tool that runs for long is no pause
  host: *host
  steps:
    - { do: *large }
    - { prompt: Build it., usage: 300100 }
    - { row: { kind: agent, text: Building., goes_on: true } }
    - { wait: 2h, tool: { command: make, result: built }, turn: paused, never: *handoff }

- name: a trigger is moved below the context for that one request
  needs-one-process: an instance undoes only what it told the host itself
  host: { <<: *host, abilities: [move-trigger] }
  steps:
    - { do: *large }
    - { wait: 2h, prompt: Which was the longest?, expect: [&lowered { move-trigger: { tokens: 225000 } }] }
    - turn: { compacting: { cause: threshold } }
      expect: [replace-context, { notify: follows a pause }, &put-back { move-trigger: { tokens: null } }]
    - { session: b, do: *large }
    - { session: b, wait: 2h, prompt: Which was the longest?, expect: [*lowered] }
    - { session: b, agent: The first., usage: 300200, expect: [*put-back] }
    - { session: c, do: *large }
    - { session: c, wait: 2h, prompt: A hook blocks this one., expect: [*lowered] }
    - { session: c, set: { environment: { BATON_IDLE: "off" } }, prompt: Go on., expect: [*put-back], never: [*lowered] }

- name: a context that is small, or that a handoff would not halve, stays
  host: *host
  steps:
    - { do: [{ do: work }, { prompt: Read on. }, { agent: Read., usage: 99000, turn: finished }] }
    - { wait: 2h, prompt: Go on., never: *handoff }
    - { session: b, set: { environment: { BATON_IDLE: "on", BATON_KEEP: 150k } }, do: *large }
    - { session: b, wait: 2h, prompt: Go on., never: *handoff }

- name: the handoff after a pause asks no model, and stays in the session
  host:
    <<: *host
    abilities: [replace-context, open-session, ask-model, submit]
    environment: { BATON_IDLE: 90m, BATON_NOTE: "on", BATON_TARGET: new-session }
  steps:
    - { do: *large }
    - { wait: 91m, prompt: Go on., expect: [replace-context], never: [ask-model|open-session|submit] }

- name: by default nothing changes, and the first pause that would have paid is told with its figure
  host: { <<: *host, environment: {} }
  steps:
    - { do: *large }
    - { wait: 30m, prompt: Is any empty?, never: [&told { notify: idle on }] }
    - { agent: None is., usage: 300000, turn: finished }
    - { session: quiet, set: { environment: { BATON_IDLE: "off" } }, do: *large }
    - { session: fixed, set: { facts: { fixed-trigger: "true" } }, do: *large }
    - { session: chat, set: { audience: gateway }, do: *large }
    - { session: b, do: *large }
    - { session: quiet, wait: 2h, prompt: Go on., never: [*told, replace-context] }
    - { session: fixed, prompt: Go on., never: [*told] }
    - { session: chat, prompt: Go on., never: [*told] }
    - { prompt: Go on., expect: [{ notify: [300k, /baton idle on], times: 1 }], never: *handoff }
    - { session: b, restart: true, prompt: Go on., never: [*told] }

- name: a pause is read as people type it
  steps:
    - { command: idle, reply: is off \(default\) }
    - { command: idle ON, reply: is on \(saved\).*an hour }
    - { command: idle 1.5 hours, reply: is 90m }
    - { command: idle 1h 30min, reply: is 90m }
    - { command: idle ４Ｓ, reply: is 4s }
    - { command: idle 90, refusal: has no unit }
    - { command: idle 5ms, refusal: a second or more }
    - { command: idle soon, refusal: is no pause }
    - { command: idle, reply: is 4s }
    - { command: idle off, reply: is off \(saved\) }
