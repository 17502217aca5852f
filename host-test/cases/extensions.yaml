- name: recent steps are asked for by their size
  host: { gives-recent: true }
  steps:
    - { command: keep 1k, do: busy }
    - do: cross
      expect: [{ other: { name: read-recent, fields: { "0": { name: max-bytes, value: '^[34]\d{3}$' } } } }, replace-context]

- name: images are asked for with their label, for the new session if that is the target
  host: { abilities: [replace-context, open-session, submit], environment: { BATON_TARGET: new-session } }
  steps:
    - row: { kind: user, text: Make it look like this., attachments: [{ image: true, path: /tmp/mockup.png }] }
      tool: { command: cat page.css, result: "body {}" }
      command: now
      expect:
        - other:
            name: carry-images
            fields: { "1": { name: label, value: attached }, "2": { name: opens-session, value: "true" } }
        - open-session

- name: a claim on the compaction names its flag
  host: { facts: { holds-compaction: "true" } }
  steps:
    - { do: work, expect: [{ other: { name: claim-compaction, fields: { "0": { name: is-claimed, value: "true" } } } }] }

- name: a refusal in unknown words is an overflow only if the host says so
  steps:
    - do: busy
    - { turn: &refused { refused: { status: 400, message: Die Eingabe ist zu lang. } }, never: [replace-context] }
    - { turn: *refused, extra: { is-overflow: "true" }, expect: [replace-context] }

- name: status says where a threshold has no effect
  steps:
    - { do: work, command: status, reply: { not: only when the host would compact } }
    - { set: { facts: { fixed-trigger: "true" } }, command: status, reply: only when the host would compact }

- name: a skill's text is left to a host that puts it back itself
  steps:
    - do: &uses-skill
        - prompt: Release it.
        - { row: { kind: skill, name: release, text: Tag before you publish. }, agent: I will. }
    - { command: now, expect: [{ replace-context: Tag before you publish }] }
    - { session: b, set: { facts: { restores-instructions: "true" } }, do: *uses-skill }
    - { session: b, command: now, expect: [{ replace-context: [release, not: Tag before you publish] }] }

- name: a host that is too old is told once, and left to compact
  host: { name: pi, facts: { "version:pi": 0.50.0 } }
  steps:
    - { prompt: Never push to main., expect: [{ notify: [0\.50\.0 is too old, pi update] }] }
    - { do: fill, never: [replace-context] }

- name: a user who has switched the host's compaction off is told once how to switch it on
  host: { facts: { "compaction-off:simulated": simulated compact on } }
  steps:
    - { prompt: Never push to main., expect: [{ notify: [switched off, simulated compact on] }] }
    - { agent: I will not., prompt: Go on., never: [notify] }

- name: take --last passes over a session whose process is still at work, and takes it once that is gone
  steps:
    - { session: old, user: Keep the prices., agent: I will., do: record }
    - wait: 2h
      do: busy
    - turn: { other: { name: record, fields: [{ name: is-working, value: "true" }, { name: process, value: "4711" }] } }
    - session: b
      script: [{ when: &finds { other: { name: find-process, fields: { "0": { name: id, value: ^4711$ } } } }, times: 9, outcome: done }]
      command: take --last
      expect: [*finds]
      never: [{ inject: port the exporter }]
    - session: c
      script: [{ when: *finds, times: 9, outcome: missing }]
      command: take --last
      expect: [{ inject: port the exporter }]

- name: a long transcript is recorded in parts, each of which asks for the next
  steps:
    - { do: work }
    - { repeat: 30, tool: { command: "cat shard-${n}", result: "${20000*data }" } }
    - { do: record, expect: [{ other: { name: record-again } }] }

- name: a past session is imported whole, and only once
  steps:
    - { user: Keep the prices., agent: I will. }
    - turn: &import { other: { name: record, fields: [{ name: imported-at-ms, value: "1773046800000" }] } }
    - { turn: *import, never: [write-key] }
    - { session: b, command: recall prices, reply: Keep the prices }

- name: a repository that shows a known id has that id's own folder looked at
  host: { extra: { repository: /projects/app, git-folder: /projects/app/.git } }
  steps:
    - do: leave-memory
    - session: b
      set: { project: /projects/shop, extra: { repository: /projects/shop, git-folder: /projects/shop/.git, repository-id: "${id}" } }
      command: sessions
      expect: [{ other: { name: read-repository-id, fields: { "0": { name: folder, value: ^/projects/app } } } }]

- name: a session is listed with the branch that its host names
  host: { extra: { repository: /projects/app, branch: fix/rounding } }
  steps:
    - do: [{ do: work }, { do: record }]
    - { session: b, command: sessions, reply: fix/rounding }

- name: the user is asked before a repository's memory is erased
  steps:
    - do: three-sessions
    - session: b
      script: [{ when: &asks { other: { name: confirm, fields: { "0": { name: question, value: 2 sessions } } } }, outcome: missing }]
      command: prune --repository
      expect: [*asks]
      store: importer

- name: the recall tool searches for a query whatever else the model filled in, and otherwise opens a step or a turn
  steps:
    - { user: Mind the heron., tool: { command: cat flags.txt, result: --turn 3 is a flag }, agent: I will., do: record }
    - { command: recall, extra: { tool-arguments: '{"query": "heron", "step": 0, "turn": 0, "page": 1}' }, reply: [Mind the heron, not: Page] }
    - { command: recall, extra: { tool-arguments: '{"query": "--turn 3", "turn": null}' }, reply: is a flag }
    - { command: recall, extra: { tool-arguments: '{"query": "heron", "until": "2 days ago"}' }, reply: Nothing }
    - { command: recall, extra: { tool-arguments: '{"query": " ", "step": "#1", "turn": 0, "page": 0}' }, reply: [is a flag, not: heron] }
    - { command: recall, extra: { tool-arguments: '{"step": 0, "turn": 1.0, "since": ""}' }, reply: [heron, Page 1 of 1] }
    - { command: recall, extra: { tool-arguments: '{"turn": "1", "page": 2}' }, refusal: no page 2 }
    - { command: recall, extra: { tool-arguments: '{"step": "1 --from other", "turn": -1}' }, refusal: Give a query }
    - { command: recall, extra: { tool-arguments: '{"turn": 1.5, "step": true}' }, refusal: Give a query }
