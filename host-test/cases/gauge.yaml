- name: 178k of a 1M window gives no warning
  host: { window: 1000000, wall: 967000 }
  steps:
    - do: work
    - { usage: 178000, turn: finished, expect: [show-status], never: [notify|replace-context] }

- name: the host's limit counts when it is lower than the model's window
  host: { window: 1000000, wall: 160000 }
  steps:
    - { do: hands-off-at-auto, expect: [{ notify: { kind: warning } }] }

- name: with no wall the window is the wall
  host: { wall: null }
  steps:
    - do: work
    - { usage: 180000, turn: finished, never: [replace-context] }
    - { usage: 190000, turn: finished, expect: [replace-context] }

- name: a hundred requests of 20k read as 20k
  steps:
    - { usage: 20000, turn: paused, repeat: 100, never: [notify|replace-context] }
    - { command: status, reply: '\b20(k|,000)' }

- name: an ordinary reading asks for no file
  needs-one-process: a new instance must first read the settings
  steps:
    - do: work
    - { usage: 90000, expect: [show-status], only: [show-status] }
    - { turn: paused, only: [] }
    - { turn: finished, only: [] }

- name: a reading alone never hands off
  steps:
    - do: work
    - { usage: 159000, never: [replace-context|open-session|request-compaction] }
    - { turn: finished, expect: [replace-context] }

- name: a host without a status line is not asked to show one
  host: { abilities: [replace-context] }
  steps:
    - { do: hands-off-at-auto, never: [show-status] }

- name: the warning comes at four fifths of the way to the threshold
  steps:
    - do: work
    - { usage: 121000, never: [notify] }
    - { usage: 122000, expect: [{ notify: { kind: warning } }] }

- name: fifty readings over the warning line give one warning
  steps:
    - do: work
    - { usage: 130000, turn: paused, repeat: 50, expect: [{ notify: null, times: 1 }] }

- name: the next crossing gets its own warning and handoff
  steps:
    - do: work
    - repeat: 3
      do:
        - { prompt: "Go on with part ${n}.", usage: 30000 }
        - { usage: 130000, expect: [{ notify: { kind: warning }, times: 1 }] }
        - { wait: 20m, agent: "Part ${n} is done.", usage: 155000, turn: finished, expect: [replace-context] }

- name: a reading of zero after an error reply is ignored
  needs-one-process: the gauge holds the reading before it
  steps:
    - do: work
    - { usage: 130000, expect: [{ notify: { kind: warning } }] }
    - { usage: 0, never: [notify] }
    - { command: status, reply: '\b130(k|,000)' }
    - { usage: 131000, never: [notify] }

- name: an unknown window is said once, and a token threshold still works
  host: { window: null, wall: null }
  steps:
    - do: [{ do: work }, { usage: 900000, turn: finished, repeat: 3 }]
      expect: [{ notify: window, times: 1 }]
      never: [replace-context]
    - { command: threshold 100k, reply: "100" }
    - do: hands-off-at-100k

- name: after a switch to a smaller model the next reading meets the new wall
  host: { window: 1000000, wall: 967000 }
  steps:
    - do: work
    - { usage: 155000, turn: finished, never: [notify|replace-context] }
    - { set: { window: 200000, wall: 160000 }, usage: 155000, turn: finished, expect: [replace-context] }

- name: a late reading of the old context gives no warning and no second handoff
  needs-one-process: the phase holds that the context was just replaced
  steps:
    - { do: [{ do: work }, { do: fill }], expect: [replace-context] }
    - { usage: 155000, turn: finished, never: [notify|replace-context] }
    - { prompt: Thanks. Next the docs., usage: 12000, turn: paused, never: [notify|replace-context] }
    - { wait: 20m, do: fill, expect: [replace-context] }

- name: a reading stuck at 96% gives one handoff, then a stop with the reason
  needs-one-process: the phase holds that the context was just replaced
  steps:
    - do: work
    - repeat: 30
      do: [{ prompt: "Step ${n}." }, { agent: Done., usage: 154000, turn: finished }]
      expect:
        - { replace-context: null, times: 1 }
        - { notify: "still|again|already|free|loop", times: 1 }
    - { command: status, reply: "still|again|already|free|loop" }

- name: a stuck reading opens one session, not thousands
  needs-one-process: the phase holds that the context was just replaced
  host: { abilities: [open-session, submit], environment: { BATON_TARGET: new-session } }
  steps:
    - { do: [{ do: busy }, { do: cross }], expect: [open-session] }
    - session: a+
      repeat: 30
      tool: { command: ls, result: src }
      usage: 155000
      turn: paused
      expect: [{ notify: null, times: 1 }]
      never: [open-session]

- name: a handoff that would free little is not made, and the reason is given
  steps:
    - do: work
    - { prompt: Read the dump., usage: 31000 }
    - tool: { command: cat dump.sql, result: "${25000*INSERT INTO t VALUES (1); }" }
      do: cross
      expect: [{ notify: "free|little" }]
      never: [replace-context]

- name: no handoff is made while a tool call is unanswered
  steps:
    - do: work
    - { prompt: Run the slow suite., row: { kind: call, id: slow, tool: bash, command: make slow } }
    - { do: cross, never: [replace-context|open-session] }
    - { row: { kind: result, id: slow, text: 12 passed }, turn: paused, expect: [replace-context] }

- name: a subagent is left to its host
  host: { audience: subagent }
  steps:
    - { do: stays-out-of-the-way, never: [notify|write-key] }
    - { session: parent, set: { audience: interactive }, do: hands-off-at-auto }

- name: two sessions in one instance keep their own gauges
  steps:
    - { session: a, do: work }
    - { session: b, do: work }
    - { session: a, usage: 155000 }
    - { session: b, turn: finished, never: [notify|replace-context] }
    - { session: a, turn: finished, expect: [replace-context] }

- name: the host's estimate stands in for a count, and is labelled
  steps:
    - { prompt: Fix the importer., agent: Done., usage: { estimated: 90000 } }
    - { command: status, reply: ['\b90(k|,000)', estimate] }
    - { usage: { estimated: 155000 }, turn: finished, expect: [replace-context] }

- name: an estimate gains the overhead learned from earlier counts
  needs-one-process: the gauge holds the overhead
  steps:
    - { prompt: Fix the importer., usage: { counted: 60000, estimated: 40000 } }
    - { agent: Done., usage: { estimated: 80000 } }
    - { command: status, reply: ['\b100(k|,000)', estimate] }
    - { usage: { estimated: 135000 }, turn: finished, expect: [replace-context] }

- name: without any figure the transcript is estimated, and Chinese weighs more than English
  host: { window: 50000, wall: 40000 }
  steps:
    - session: english
      do: [{ prompt: Summarise it. }, { agent: "${8000*word }", usage: {} }]
      never: [{ notify: { kind: warning } }]
    - { session: english, command: status, reply: estimate }
    - session: chinese
      do: [{ prompt: Summarise it. }, { agent: "${8000*数据库迁移}", usage: {} }]
      expect: [{ notify: { kind: warning } }]

- name: 1,685 messages and five active hours suggest nothing at 32% of the wall
  steps:
    - do: long-day
    - { usage: 51200, turn: finished, prompt: One more., expect: [show-status], never: [notify] }

- name: the same weight suggests a handoff once, from 62% of the wall
  steps:
    - do: long-day
    - { usage: 98000, turn: finished, prompt: One more., never: [notify] }
    - repeat: 3
      usage: 101000
      turn: finished
      prompt: And another.
      expect: [{ notify: /baton now, times: 1 }]
      never: [replace-context]

- name: a light session gets no suggestion above 62% of the wall
  steps:
    - do: work
    - { repeat: 2, usage: 110000, turn: finished, prompt: One more., expect: [show-status], never: [notify] }

- name: a 16-hour span with one gap of 14.4 hours is about 1.6 active hours
  steps:
    - { user: Start on the backlog. }
    - { repeat: 12, wait: 239s, agent: "Ticket ${n} is closed." }
    - { wait: 864m, user: Good morning. }
    - { repeat: 12, wait: 239s, agent: "Ticket ${n} is verified." }
    - { usage: 50000, command: status, reply: '\b1\.6\b|1 ?h(our)? 3[56]' }

- name: compactions are counted by structure, and what they archived is not context
  steps:
    - { repeat: 40, user: "Ticket ${n}.", agent: Closed. }
    - row: { kind: compaction, text: Forty tickets were closed. }
    - { user: Show the log., tool: { command: cat log, result: '{"kind":"compaction"} Conversation compacted' } }
    - usage: 50000
      command: status
      reply: ['\b1 (earlier )?compaction', not: '\b8\d (live )?messages']
