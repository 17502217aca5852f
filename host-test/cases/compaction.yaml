- name: the goal of a now that never ran does not take over a later compaction
  host: &requests { abilities: [request-compaction, submit, inject] }
  steps:
    - do: work
    - script: [{ when: request-compaction, outcome: done }]
      do:
        - do: [{ command: now ship the zebra }, { prompt: Go on., agent: Done., usage: 31000, turn: finished }]
        - { turn: { compacting: { cause: requested } }, expect: [replace-context] }
        - do: [{ command: now ship the zebra }, { wait: 1h }]
        - { turn: { compacting: { cause: requested } }, expect: [replace-context] }
        - command: now ship the zebra
        - { turn: { compacting: { cause: requested, goal: tidy the docs } }, expect: [replace-context] }
      never: [{ replace-context: ship the zebra }]

- name: off ends a now that has not run
  host: *requests
  steps:
    - do: work
    - { script: [{ when: request-compaction, outcome: done }], command: now ship the zebra }
    - { command: "off" }
    - { turn: { compacting: { cause: requested } }, never: [replace-context] }

- name: export and write leave a brief that is due
  host: { abilities: [] }
  steps:
    - do: [{ do: busy }, { turn: { compacting: { cause: threshold } } }]
    - { row: { kind: compaction, text: Summary. }, do: [{ command: export }, { command: write }] }
    - { set: { abilities: [inject] }, do: ask-and-receive }
    - do: ask-in-vain

- name: a compaction that was announced and then cancelled brings no brief
  host: { abilities: [inject] }
  steps:
    - do: [{ do: work }, { turn: { compacting: { cause: requested } } }]
    - { restart: true, do: ask-in-vain }
    - { prompt: Keep the CSV header., agent: I will. }
    - { row: { kind: compaction, text: Summary. }, turn: compacted, expect: [{ inject: Keep the CSV header }] }

- name: one batch of large results is not taken for overhead
  steps:
    - do: work
    - { user: Read the dumps., usage: 31000, tool: { command: cat dumps, result: "${18000*INSERT INTO t VALUES (1); }" } }
    - { do: cross, expect: [replace-context] }
    - { usage: 138000, tool: { command: ls, result: src }, turn: paused, never: [{ notify: would loop }] }
    - { usage: 153000, tool: { command: ls, result: src }, turn: paused, expect: [replace-context] }

- name: a brief follows the host's summary even where Baton held back
  steps:
    - do: [{ do: work }, { command: pin Never touch the okapi database. }]
    - { user: Read the dump., tool: { command: cat dump.sql, result: "${25000*INSERT INTO t VALUES (1); }" } }
    - { turn: { compacting: { cause: threshold } }, never: [replace-context] }
    - { row: { kind: compaction, text: Summary. }, turn: compacted, expect: [{ inject: okapi, times: 1 }] }

- name: a brief follows the host's summary even after Baton stood down
  needs-one-process: the phase holds that the context was just replaced
  steps:
    - do: work
    - { repeat: 4, do: [{ prompt: "Step ${n}." }, { agent: Done., usage: 154000, turn: finished }] }
    - { turn: { compacting: { cause: threshold } }, never: [replace-context] }
    - { row: { kind: compaction, text: Summary. }, turn: compacted, expect: [{ inject: Never push to main }] }

- name: a moved trigger that fires again too soon rests for four requests
  needs-one-process: an instance counts the readings that it gets
  host: { abilities: [move-trigger], environment: { BATON_THRESHOLD: 80k } }
  steps:
    - do: [{ do: busy }, { turn: { compacting: { cause: threshold } }, never: [move-trigger] }]
    - { repeat: 2, usage: 50000, tool: { command: ls, result: src } }
    - turn: { compacting: { cause: threshold } }
      expect: [{ move-trigger: { tokens: null } }, replace-context]
    - { repeat: 3, usage: 60000, never: [move-trigger] }
    - { usage: 61000, expect: [{ move-trigger: { tokens: 80000 } }] }

- name: each provider's words for an overflow lead to a handoff
  steps:
    - { session: a, do: busy }
    - { session: b, do: busy }
    - { session: c, do: busy }
    - session: a
      turn: { refused: { status: 400, message: Range of input length should be within 129024 } }
      expect: [replace-context]
    - { session: b, turn: { refused: { message: 413 status code (no body) } }, expect: [replace-context] }
    - { session: c, turn: { refused: { message: "The prompt exceeds the limit of 128000" } }, expect: [replace-context] }

- name: a host that can put its compaction off is told whether a handoff would come instead
  needs-one-process: an instance undoes only what it told the host itself
  host: { facts: { holds-compaction: "true" } }
  steps:
    - { do: work, expect: [{ other: { name: claim-compaction, fields: { "0": { value: "true" } } }, times: 1 }] }
    - { command: "off", expect: [{ other: { name: claim-compaction, fields: { "0": { value: "false" } } } }] }
    - { command: "on", expect: [{ other: { name: claim-compaction, fields: { "0": { value: "true" } } } }] }
    - script: [{ when: write-key, outcome: { failed: { text: The disk is full. } } }]
      do: fill
      expect: [{ other: { name: claim-compaction, fields: { "0": { value: "false" } } } }]
    - { session: b, set: { facts: {} }, do: work, never: [{ other: { name: claim-compaction } }] }

- name: a claim on the compaction that the host failed to take is sent again
  needs-one-process: an instance knows only what it told the host itself
  host: { facts: { holds-compaction: "true" } }
  steps:
    - script: [{ when: { other: { name: claim-compaction } }, times: 1, outcome: { failed: { text: Not now. } } }]
      do: work
      expect: [{ other: { name: claim-compaction, fields: { "0": { value: "true" } } }, times: 2 }]

- name: the compaction of an idle session starts no work, however its last turn ended
  steps:
    - { session: a, do: busy }
    - { session: b, do: [{ do: work }, { prompt: Empty the okapi table. }] }
    - session: a
      do: &compacts-idle
        - turn: { compacting: { cause: threshold } }
          extra: { is-idle: "true" }
          expect: [{ replace-context: { brief: [Wait for the user, not: Carry on], carry-on: null } }]
    - { session: b, do: *compacts-idle, context: '</baton-brief>\s*Empty the okapi table\.$' }
    - { session: c, do: busy }
    - session: c
      turn: { compacting: { cause: requested } }
      extra: { is-idle: "true" }
      expect: [{ replace-context: { carry-on: "." } }]
    - { session: d, set: { abilities: [inject] }, do: busy }
    - { session: d, turn: compacted, extra: { is-idle: "true" }, expect: [{ inject: [Wait for the user, not: Carry on] }] }

- name: a host whose compaction is the handoff keeps the claim in a fresh context, and loses it while Baton is off
  needs-one-process: an instance undoes only what it told the host itself
  host: { abilities: [replace-context, move-trigger], facts: { holds-compaction: "true" } }
  steps:
    - { do: busy, expect: [&claims { other: { name: claim-compaction, fields: { "0": { value: "true" } } } }] }
    - turn: { compacting: { cause: threshold } }
      expect: [replace-context]
      never: [&yields { other: { name: claim-compaction, fields: { "0": { value: "false" } } } }]
    - { command: "off", expect: [*yields] }
    - { command: "on", expect: [*claims] }
