- name: status is the default, and gives the gauge, the wall and the threshold with its source
  steps:
    - do: work
    - command: ""
      reply: ['\b30(k|,000)', '\b160(k|,000)', '\b152(k|,000)', auto, default, not: '\x1b']
      never: [write-key|create-key|remove-key]

- name: status shows waiting handoffs, and why it last fired
  steps:
    - { session: b, set: { id: other-writer }, do: park }
    - { command: status, reply: [wait, other-wr] }
    - { user: Unrelated work., do: [{ do: work }, { do: fill }] }
    - { command: status, reply: '\b155(k|,000)' }

- name: now hands off at any level, with the goal first
  steps:
    - do: work
    - command: now ship the "zip" writer --fast
      expect: [{ replace-context: 'ship the "zip" writer --fast.*Never push to main' }]
      never: [{ reply: { failed: true } }]

- name: now in an empty session says that there is nothing to hand off
  steps:
    - { command: now, refusal: "nothing|no .*yet|empty", never: [replace-context] }

- name: review shows what would be carried and how much smaller it is, and changes nothing
  steps:
    - do: work
    - command: review
      reply: '\d+(\.\d+)?(%|×|x| times)'
      never: [write-key|create-key|remove-key|replace-context|inject|ask-model]

- name: brief prints within its budget, and stores nothing
  steps:
    - do: work
    - { repeat: 60, user: "Rename column_${n} in the ${5*very }long report.", agent: Renamed. }
    - command: brief --budget 2500
      reply: [^<baton-brief, Never push to main, '</baton-brief>\s*$', max: 2500]
      store: ^$

- name: replay marks the warning, the handoff and the host's compaction
  steps:
    - { user: Fix the importer., row: { kind: usage, tokens: 20000 } }
    - { agent: Reading., row: { kind: usage, tokens: 140000 } }
    - { agent: Editing., row: { kind: usage, tokens: 196000 } }
    - { row: { kind: compaction, text: Summary. } }
    - { agent: Done., row: { kind: usage, tokens: 20000 } }
    - { command: replay --window 200000, reply: [warn, hand, compact, not: '\x1b'], store: ^$ }
    - { command: replay --window 200000, style: colour, reply: '\x1b\[' }

- name: a pin leads every brief of its session until it is unpinned
  steps:
    - do: work
    - { command: 'pin Quote "every" field, 逗号 too.', reply: "." }
    - repeat: 2
      wait: 20m
      do: [{ do: fill, expect: [{ replace-context: 'Quote "every" field, 逗号 too\..*Never push to main' }] }]
    - { command: unpin 1, reply: "." }
    - { wait: 20m, do: fill, expect: [{ replace-context: { not: every. field } }] }

- name: a pin belongs to its own session, and is redacted
  steps:
    - { command: pin Log in with PASSWORD=q8Zr2LmX7vKp4TnB9wYc daily., store: [Log in with, not: q8Zr2LmX7vKp4TnB9wYc] }
    - { session: b, do: [{ do: work }, { do: fill }], expect: [{ replace-context: { not: Log in with } }] }

- name: unpin of something that is not pinned is refused
  steps: [{ command: unpin 7, refusal: pin }]

- name: forget drops a sentence from later briefs and from recall, and says that the store holds it
  steps:
    - do: work
    - { prompt: Always greet me as Captain., agent: Aye. }
    - { do: fill, expect: [{ replace-context: Captain }] }
    - { command: forget Captain, reply: only `prune` erases }
    - { wait: 20m, do: fill, expect: [{ replace-context: [Never push to main, not: Captain] }] }
    - { command: recall Captain, reply: { not: greet me } }

- name: recall finds a tool result two handoffs back, with its speaker and turn
  steps:
    - do: [{ do: work }, { do: fill }, { wait: 20m, do: fill, expect: [replace-context] }]
    - { restart: true, command: recall -- checksum_zebra, reply: [row 812 rejected, "tool|result", turn 1] }
    - { command: recall --turn 1, reply: [Fix the importer, trims each row, not: Tidy up] }

- name: recall finds Chinese words, and what the host's compaction removed
  steps:
    - { user: 请先备份生产数据库再迁移, agent: 已备份到 cold_storage_7。, row: { kind: compaction, text: Summary. } }
    - do: [{ do: work }, { do: fill }]
    - { command: recall 数据库, reply: 请先备份生产数据库再迁移 }
    - { command: recall cold_storage_7, reply: 已备份到 }

- name: recall answers in 8,000 characters at most, best match first
  steps:
    - { repeat: 80, user: "Check shard ${n}.", tool: { command: check, result: "${60*shard is stale. }" } }
    - { user: And the last?, agent: The stale shard quokka was rebuilt., command: now }
    - { command: recall stale shard quokka, reply: [max: 8000, '^.{0,600}quokka was rebuilt'] }
    - { command: recall --turn 3, reply: [Check shard 3\., max: 8000] }

- name: recall opens a step whole, in pages of 8,000 characters at most
  steps:
    - { user: Check the shards., tool: { command: check, result: "first shard. ${700*shard is stale. }last shard." }, command: now }
    - { command: recall --step 1, reply: [check, first shard, Page 1 of 2, --page 2, not: last shard, max: 8000] }
    - { command: recall --step 1 --page 2, reply: [last shard, Page 2 of 2, not: first shard, max: 8000] }
    - { command: recall --step 1 --page 3, refusal: has 2 pages }

- name: recall keeps a search to a period
  steps:
    - { user: The heron mirror is slow., agent: Noted., command: now }
    - { wait: 72h, user: The heron mirror is gone., agent: Noted., command: now }
    - { command: recall --since 1d -- heron, reply: [is gone, not: is slow] }
    - { command: recall --until 2_days_ago -- heron, reply: [is slow, not: is gone] }

- name: after the two dashes a query is only text
  steps:
    - { user: Why does --turn 2 (.*) fail?, agent: It is no flag of ours., command: now }
    - { command: recall -- --turn 2 (.*), reply: Why does --turn }

- name: recall searches every session of the project, and no other project
  steps:
    - do: [{ do: work }, { do: fill }]
    - { session: b, user: Translate the menu., agent: Translated., command: now }
    - { session: b, command: recall checksum_zebra, reply: [row 812, other work] }
    - { session: shell, set: { id: "", name: shell, audience: shell }, command: recall checksum_zebra, reply: row 812 }
    - { session: shell, set: { project: /elsewhere/app }, command: recall checksum_zebra, never: [{ reply: row 812 }] }

- name: export writes the five files
  steps:
    - { user: Mind the locale., agent: Noted., row: { kind: compaction, text: Earlier the locale was fixed. } }
    - do: [{ do: work }, { user: Mind the locale., agent: "${30*The parser now reads both decimal marks. }" }]
    - { user: Use API_TOKEN=q8Zr2LmX7vKp4TnB9wYc for it. }
    - command: export
      reply: /store/
      do:
        - store: { not: q8Zr2LmX7vKp4TnB9wYc }
      expect:
        - write-key: { key: user, text: [Mind the locale.*Never push to main, not: "the locale.*the locale|checksum"] }
        - write-key: { key: agent, text: [both decimal marks, not: "Noted|push to main"] }
        - write-key: { key: transcript, text: [Never push to main, checksum_zebra, trims each row] }
        - write-key: { key: "compact|recover", text: Earlier the locale was fixed }
        - write-key: { key: index, text: '\b3\b' }

- name: log lists what happened, oldest handoffs included
  steps:
    - do: [{ do: work }, { usage: 130000 }, { do: fill }, { wait: 20m, command: now }]
    - { restart: true, command: log, reply: ['\b155(k|,000)', "hand.*hand", not: chain] }

- name: log keeps the last 200 events
  steps:
    - do: work
    - { repeat: 210, do: [{ prompt: "Step ${n}.", agent: Done., command: write }] }
    - { command: log, reply: ['(\n[^\n]*saved[^\n]*){150}'] }

- name: prune erases a handoff's session at once
  steps:
    - do: work
    - { command: write, style: json, reply: { json: { id: "(?<id>.+)" } } }
    - { session: b, user: Keep the prices., agent: I will., command: now }
    - { command: "prune ${id}", reply: ".", store: [Keep the prices, not: "push to main|checksum_zebra"] }
    - { session: c, do: ask-in-vain }

- name: handoffs stay readable for 30 days after their session was last used
  steps:
    - do: [{ do: work }, { do: fill }]
    - { session: b, wait: 29d, command: prune, store: checksum_zebra }
    - { session: b, wait: 2d, command: prune, store: { not: "push to main|checksum_zebra" } }

- name: a session in use keeps its oldest handoff
  steps:
    - do: [{ do: work }, { do: fill }]
    - { repeat: 3, wait: 20d, do: fill }
    - { session: b, command: prune }
    - { command: recall checksum_zebra, reply: row 812 }

- name: a waiting handoff is never pruned by age
  steps:
    - do: park
    - { session: b, wait: 90d, command: prune }
    - { session: b, command: take, expect: [{ inject: Never push to main }] }

- name: old sessions go without a command, on the second day of use
  steps:
    - do: [{ do: work }, { do: fill }]
    - { session: b, wait: 40d, restart: true, prompt: Keep the prices., agent: I will. }
    - { session: b, do: fill, store: checksum_zebra }
    - { session: b, command: recall checksum_zebra, never: [{ reply: row 812 }] }
    - { session: b, wait: 1d, do: fill, store: [Keep the prices, not: checksum_zebra] }

- name: doctor finds nothing wrong with a sound set-up
  steps: [{ usage: 20000, command: doctor, reply: { not: "/baton (on|threshold)" } }]

- name: doctor names each fault with its fix
  steps:
    - { session: a, set: { window: null, wall: null }, command: doctor, expect: [{ reply: [window, baton threshold] }] }
    - session: d
      script: [{ when: write-key|create-key, outcome: { failed: { text: Read-only file system } } }]
      command: doctor
      expect: [{ reply: [Read-only file system, BATON_HOME] }]
    - { session: e, command: threshold 190k, do: [{ command: doctor, expect: [{ reply: [limit, baton threshold] }] }] }
    - overwrite: { keys: threshold, text: "\0\0" }
      session: e
      command: doctor
      expect: [{ reply: ["damaged|cannot be read|not .*valid|unreadable", baton threshold] }]
    - { session: f, command: "off", do: [{ command: doctor, expect: [{ reply: ['\boff\b', baton on] }] }] }

- name: a host that lacks what a handoff needs is told once, and left to compact
  steps:
    - set: { facts: { "lacks-handoff:simulated": getSettings } }
      prompt: Never push to main.
      expect: [{ notify: [getSettings, compacts in its usual way] }]
    - { agent: I will not., prompt: Go on., never: [notify] }
    - { do: fill, never: [replace-context, open-session, notify] }
    - { command: now, refusal: getSettings }
    - { command: doctor, expect: [{ reply: [getSettings, baton install simulated] }] }

- name: a host that lacks less is told once, and still hands off
  steps:
    - set: { facts: { "lacks-note:simulated": streamSimple } }
      prompt: Never push to main.
      expect: [{ notify: [streamSimple, note] }]
    - { do: work }
    - { do: fill, expect: [replace-context], never: [{ notify: streamSimple }] }
    - { command: status, reply: streamSimple }

- name: a major version that Baton does not know is named once, and still hands off
  steps:
    - set: { name: pi, facts: { "version:pi": 99.0.0 } }
      prompt: Never push to main.
      expect: [{ notify: [99.0.0, does not know] }]
    - { do: work }
    - { do: fill, expect: [replace-context], never: [{ notify: 99.0.0 }] }
    - { command: doctor, expect: [{ reply: [99.0.0, baton install pi] }] }

- name: help lists the everyday verbs, explains one, and names every verb if asked
  steps:
    - { command: help, reply: [status, recall, take, threshold, help --all] }
    - { command: help, reply: { not: replay } }
    - { command: help recall, reply: [--step N, --since WHEN] }
    - { command: now --help, reply: GOAL, never: [replace-context] }
    - { command: help frobnicate, refusal: frobnicate }
    - command: help --all
      reply: [status, now, '\bon\b', '\boff\b', threshold, target, mode, budget, keep, note, receipt, review, write, take,
              show, '\bpin', unpin, forget, recall, export, log, prune, doctor, sessions, remember, retain]

- name: an unknown verb or flag is refused by name
  steps:
    - { command: frobnicate, refusal: [frobnicate, help] }
    - { command: take --sideways, refusal: --sideways }
    - { command: recall, refusal: "." }
    - { command: show ../../etc/passwd, refusal: "." }

- name: every verb can answer with one JSON object
  steps:
    - do: work
    - do:
        - { style: json, command: status }
        - { style: json, command: help }
        - { style: json, command: brief, reply: { json: { brief: ^<baton-brief } } }
        - { style: json, command: review }
        - { style: json, command: threshold 100k }
        - { style: json, command: pin Use tabs. }
        - { style: json, command: unpin 1 }
        - { style: json, command: forget importer }
        - { style: json, command: write }
        - { style: json, command: show }
        - { style: json, command: take, session: b }
        - { style: json, command: now }
        - { style: json, command: recall checksum_zebra }
        - { style: json, command: export }
        - { style: json, command: log }
        - { style: json, command: prune }
        - { style: json, command: doctor }
        - { style: json, command: "off" }
      never: [{ reply: { failed: true } }]
    - { style: json, command: frobnicate, refusal: { json: { error: frobnicate } } }
