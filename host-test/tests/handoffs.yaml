# Every kind of handoff, for faults.rs. The last step of each is the one that meets the fault.

- name: in place, between turns
  steps: [{ do: work }, { do: fill, expect: [replace-context] }]

- name: in place, inside a tool loop, with a note and a receipt
  host:
    abilities: [replace-context, ask-model, inject]
    environment: { BATON_NOTE: "on", BATON_RECEIPT: "on" }
    note: Streaming was a dead end, since rows span lines.
  steps: [{ do: busy }, { do: cross, expect: [ask-model, replace-context] }]

- name: the second of a session, on command
  steps: [{ do: work }, { do: fill }, { wait: 20m, prompt: Go on., agent: Done. }, { command: now, expect: [replace-context] }]

- name: on overflow
  steps: [{ do: busy }, { turn: { compacting: { cause: overflow } }, expect: [replace-context] }]

- name: through a requested compaction
  host: { abilities: [request-compaction, move-trigger, submit], environment: { BATON_THRESHOLD: 100k } }
  steps: [{ do: work }, { command: now, expect: [request-compaction, replace-context] }]

- name: to a new session
  host: { abilities: [open-session, replace-context, submit, inject], environment: { BATON_TARGET: new-session } }
  steps: [{ do: busy }, { do: cross, expect: [open-session, submit] }]

- name: after the host's own compaction
  host: { abilities: [inject], inject-limit: 10000 }
  steps:
    - do: busy
    - do: [{ turn: { compacting: { cause: threshold } } }, { turn: compacted }]
      expect: [inject]

- name: parked for want of a route
  host: { abilities: [draft, inject] }
  steps: [{ do: work }, { do: fill, expect: [draft] }]

- name: parked on command
  steps: [{ do: work }, { command: write, reply: "." }]

- name: delivered unasked
  steps: [{ do: park }, { session: b, do: ask-and-receive }]

- name: taken
  steps: [{ do: busy }, { command: write }, { session: b, command: take, expect: [inject, submit] }]
