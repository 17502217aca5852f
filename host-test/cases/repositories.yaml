- name: a repository gets one id, when the first thing is stored for it
  host: &app { extra: { repository: /projects/app, git-folder: /projects/app/.git } }
  steps:
    - { do: [{ do: work }, { command: status }, { command: sessions }], never: [&writes-id { other: { name: write-repository-id } }] }
    - do: [{ do: record }, { session: b, restart: true, do: [{ do: work }, { do: record }] }]
      expect: [{ other: { name: write-repository-id, fields: { "0": { name: ^id$, value: "^[0-9a-f]{32}$" } } }, times: 1 }]

- name: no id is written while Baton is off
  host: *app
  steps:
    - { do: [{ command: "off" }, { do: work }, { do: record }, { command: pin --project Use tabs. }], never: [*writes-id] }
    - { command: "on", do: [{ do: work }, { do: record }], expect: [*writes-id] }

- name: the first id adopts what the path held, and a host without the effects follows
  host: { extra: { repository: /projects/app } }
  steps:
    - { do: [{ do: work }, { do: record }], never: [*writes-id] }
    - { session: b, set: *app, user: Keep the prices., agent: I will., do: record, expect: [*writes-id] }
    - { session: b, command: recall checksum_zebra, reply: row 812 }
    - { command: recall prices, reply: Keep the prices }

- name: where the id cannot be written the path serves
  host: *app
  steps:
    - script: [{ when: *writes-id, outcome: { failed: { text: Read-only file system } } }]
      do:
        - do: [{ do: work }, { do: record }]
        - { session: b, restart: true, command: recall checksum_zebra, reply: row 812 }
      never: [{ notify: Read-only }]

- name: a repository that moves keeps its sessions, its pins and its waiting handoff
  host: *app
  steps:
    - do: leave-memory
    - do: &id-is-gone
        - { session: clone, set: { extra: { repository: /projects/app, git-folder: /projects/app/.git, repository-id: "" } } }
    - session: b
      set: &elsewhere
        project: /projects/shop
        extra: { repository: /projects/shop, git-folder: /projects/shop/.git, repository-id: "${id}" }
      do:
        - { do: ask-and-receive, context: Use tabs in Makefiles }
        - { command: recall checksum_zebra, reply: row 812 }
      never: [*writes-id]
    - { session: clone, do: finds-no-memory }

- name: a copy gets an id of its own, and nothing of the original
  host: *app
  steps:
    - do: leave-memory
    - session: copy
      set: *elsewhere
      do: [{ do: finds-no-memory }, { do: record }]
      expect: [{ other: { name: write-repository-id, fields: { "0": { value: { not: "${id}" } } } } }]
    - { session: b, do: ask-and-receive }

- name: another repository at a known path gets nothing, and is told once how to import it
  host: *app
  steps:
    - do: [{ do: leave-memory }, { do: *id-is-gone }]
    - session: clone
      do: [{ do: finds-no-memory }, { session: b, do: finds-no-memory }]
      expect: [{ notify: 'baton import --repository [\w-]+', times: 1 }]

- name: a worktree shares its repository's memory
  host: *app
  steps:
    - do: leave-memory
    - { session: b, set: { project: /projects/worktree }, command: recall checksum_zebra, reply: row 812 }

- name: settings that cannot be read do not open the earlier repository at a path to the new one
  host: *app
  steps:
    - do: [{ do: leave-memory }, { do: *id-is-gone }, { session: clone, do: finds-no-memory }]
    - session: b
      script: [{ when: { list-keys: { key: ^settings$ } }, outcome: { failed: { text: Input/output error } } }]
      do: [{ do: finds-no-memory }, { prompt: Keep the prices. }, { command: write }]
