- name: a host that empties its context gets the unseen results as text
  host: &empties { abilities: [replace-context], facts: { empties-context: "true" } }
  steps:
    - do: &unseen
        - { user: Never push to main. }
        - { tool: { command: cat port, result: The heron listens on 48213. } }
    - turn: &compacting { compacting: { cause: other } }
      expect: [{ replace-context: { brief: [Never push to main, "(?s)</baton-brief>.*48213"], keep-last: 0 } }]
    - { command: show, reply: Never push to main }

- name: results too large to carry are shortened, since holding back would lose everything
  host: *empties
  steps:
    - { user: Never push to main., tool: { command: cat dump.sql, result: "first ${40000*INSERT INTO t VALUES (1); } last" } }
    - turn: *compacting
      expect: [{ replace-context: [Never push to main, first INSERT, "; +last", { brief: { max: 400000 } }] }]
    - { turn: *compacting, expect: [{ replace-context: Never push to main }] }

- name: it gets a brief while Baton is off, and none of it is stored
  host: *empties
  steps:
    - do: [{ command: "off" }, { do: *unseen }]
    - { turn: *compacting, expect: [{ replace-context: [Never push to main, "48213"] }], never: [write-key|create-key] }

- name: its subagent gets a brief, and none of it is stored
  host: { abilities: [replace-context], facts: { empties-context: "true" }, audience: subagent }
  steps:
    - do: *unseen
    - { turn: *compacting, expect: [{ replace-context: [Never push to main, "48213"] }], never: [write-key|create-key] }

- name: it gets a brief when the store fails
  host: *empties
  steps:
    - do: *unseen
    - script: [{ when: read-key|list-keys|write-key|create-key, times: 1000, outcome: { failed: { text: I/O error } } }]
      turn: *compacting
      expect: [{ notify: could not save }, { replace-context: [Never push to main, "48213"] }]
