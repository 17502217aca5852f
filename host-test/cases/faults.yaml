- name: after the clock jumps back the latest handoff is still the latest
  steps:
    - do: [{ do: work }, { do: fill }]
    - { wait: -3d, prompt: Keep the CSV header., agent: I will., do: fill, expect: [replace-context] }
    - { restart: true, command: show, reply: [Never push to main, Keep the CSV header] }
    - { prompt: Quote every field., agent: I will. }
    - { command: now, expect: [{ replace-context: Never push to main.*Keep the CSV header.*Quote every field }] }

- name: a handoff from the future is delivered once, and is not pruned
  steps:
    - do: park
    - { session: b, wait: -40d, command: prune, store: checksum_zebra }
    - { session: b, command: take, expect: [{ inject: [Never push to main, not: '-\d+ ?(d|h|min)[a-z]* ago|\d{6} ?days'] }] }
    - { session: c, wait: 40d, command: take, never: [inject] }

- name: a damaged threshold is named and suspends automatic handoff, until it is set again
  steps:
    - command: threshold 100k
    - overwrite: { keys: threshold, text: "{\"val" }
      restart: true
      do: [{ do: work }, { do: fill }]
      expect: [{ notify: threshold, times: 1 }]
      never: [replace-context]
    - { command: threshold 100k, do: hands-off-at-100k }

- name: a damaged project file is named
  host: { project-settings: '{"threshold": ' }
  steps:
    - { do: work, expect: [{ notify: \.baton\.json, times: 1 }] }
    - { command: doctor, expect: [{ reply: \.baton\.json }] }

- name: a setting that cannot be saved is reported as not saved
  steps:
    - script: [{ when: write-key, outcome: { failed: { text: Read-only file system } } }]
      command: threshold 100k
      refusal: Read-only file system
    - do: hands-off-at-auto

- name: a store written by a newer version is left alone, with a message
  steps:
    - do: park
    - overwrite: { keys: ^format$, text: "3" }
      restart: true
      do:
        - { session: b, do: [{ do: work }, { do: fill }], expect: [{ notify: newer }] }
        - { command: threshold 100k, refusal: newer }
        - { command: now, expect: [{ reply|notify: newer }] }
        - { command: pin Use tabs., refusal: newer }
        - { session: c, command: take }
        - { wait: 90d, command: prune, refusal: newer }
        - { command: doctor, expect: [{ reply: newer }] }
      never: [write-key|create-key|remove-key|replace-context|inject]

- name: a store that cannot be written to is named once
  needs-one-process: the store cannot keep that the user was told
  steps:
    - do: [{ do: busy }, { do: record }]
    - script: [{ when: write-key|create-key, outcome: { failed: { text: No space left on device } } }]
      do:
        - { repeat: 3, do: [{ prompt: "Step ${n}." }, { do: record }], expect: [{ notify: No space left, times: 1 }] }
        - do: [{ do: cross, repeat: 3 }, { turn: { compacting: { cause: threshold } } }]
          expect: [{ notify: No space left, times: 1 }]
    - overwrite: { keys: ^format$, text: "3" }
      session: b
      do: [{ do: work }, { do: fill }]
      expect: [{ notify: newer, times: 1 }]

- name: status names a part of the store that it cannot read
  steps:
    - script: [{ when: { list-keys: { key: parked } }, outcome: { failed: { text: Permission denied } } }]
      command: status
      reply: Problem.*Permission denied
