- name: a taken turn goes on by itself only if the provider ended it
  steps:
    - do: [{ do: busy }, { do: record }]
    - { session: b, command: take --from a, expect: [{ inject: Wait for the user.*broke off }], never: [submit] }
    - { turn: { refused: { status: 429, message: Usage limit reached } }, do: record }
    - { session: c, command: take --from a, expect: [{ inject: Carry on }, submit] }

- name: a stop that the transcript does not show yet is on record
  steps:
    - do: busy
    - turn: { other: { name: record, fields: [{ name: is-stopped, value: "true" }] } }
    - { session: b, command: take --last, expect: [{ inject: They stopped you }], never: [submit] }

- name: a rewound prompt reaches no recall, taker or export
  steps:
    - do: [{ do: work }, { user: Empty the okapi table., agent: It is empty. }, { do: record }]
    - do: [{ row: { kind: rewind } }, { do: record }]
    - session: b
      do: [{ command: recall empty table }, { command: show a }, { command: take --last }]
      expect: [{ inject: [Never push to main, 1 prompt that the user rewound] }]
      never: [{ reply|inject: okapi }]
    - { command: export, expect: [{ write-key: { key: user\.md$ } }], never: [{ write-key: { key: \.md$, text: okapi } }] }

- name: a rewind that writes no row is followed by the host's live row
  host: { by-row: true }
  steps:
    - script:
        - when: { read-transcript: { position: 0 } }
          outcome:
            chunk:
              next: 5
              last: true
              extra: [{ name: live-row, value: r2 }]
              data:
                tag: text
                val:
                  text: |
                    {"type":"session","version":3,"id":"a","cwd":"/projects/app"}
                    {"type":"message","id":"r1","parentId":null,"message":{"role":"user","content":"Never push to main."}}
                    {"type":"message","id":"r2","parentId":"r1","message":{"role":"assistant","content":[{"type":"text","text":"Noted."}],"stopReason":"stop"}}
                    {"type":"message","id":"r3","parentId":"r2","message":{"role":"user","content":"Empty the okapi table."}}
                    {"type":"message","id":"r4","parentId":"r3","message":{"role":"assistant","content":[{"type":"text","text":"Done."}],"stopReason":"stop"}}
      do: record
      store: okapi
    - { session: b, command: take --last, expect: [{ inject: [Never push to main, not: okapi] }] }

- name: a prompt that follows a rewind brings the pins again
  steps:
    - do: [{ do: work }, { do: record }, { command: pin Feed the okapi. }]
    - { turn: prompted, never: [inject] }
    - { turn: prompted, extra: { follows-rewind: "true" }, expect: [{ inject: Feed the okapi }] }

- name: a prompt that meets an empty context brings a brief, if the session has had one
  steps:
    - do: work
    - { turn: prompted, extra: { is-context-empty: "true" }, never: [inject] }
    - command: now
    - { turn: prompted, extra: { is-context-empty: "true" }, expect: [{ inject: Never push to main }] }

- name: an empty context is told of no withdrawal
  steps:
    - do: [{ do: work }, { command: pin Feed the okapi. }, { command: unpin 1 }]
    - { turn: prompted, extra: { follows-rewind: "true", is-context-empty: "true" }, never: [inject] }

- name: forget drops one sentence before any handoff, tells the model, and can be undone
  steps:
    - do: [{ do: work }, { do: record }]
    - { command: forget push to main, expect: [{ inject: no longer hold.*Never push to main }] }
    - { session: b, command: take --peek --from a, reply: [Fix the importer, not: push to main] }
    - { command: forget --undo, style: json, reply: { json: { restored: Never push to main } } }
    - { session: b, command: take --peek --from a, reply: Never push to main }

- name: unpin tells the model, and the recent steps start after Baton's own words
  host: { gives-recent: true }
  steps:
    - do: [{ do: work }, { command: pin Feed the okapi. }, { user: Keep the header., agent: I will. }]
    - { command: unpin 1, expect: [{ inject: no longer hold.*Feed the okapi }] }
    - { user: Keep the footer., agent: I will., command: now, context: [Keep the footer, not: okapi] }

- name: a pin from an agent's shell reaches no model until the user confirms it
  steps:
    - session: shell
      set: { id: "", audience: shell, facts: { is-agents-shell: "true" } }
      command: pin --project Feed the okapi.
      reply: not in force
    - { prompt: Hello., expect: [{ notify: proposed.*okapi }], never: [inject] }
    - { command: pin --project 1, expect: [{ inject: has pinned.*Feed the okapi }] }

- name: the open request's images go along where the host can, and are counted where it cannot
  steps:
    - row: &request { kind: user, text: Make it look like this., attachments: [{ image: true, path: /tmp/mockup.png }] }
      tool: { command: cat page.css, result: "body {}" }
      command: now
      expect: [{ replace-context: [mockup\.png, 1 image that the user attached] }]
    - session: b
      script: [{ when: { other: { name: carry-images } }, outcome: done }]
      row: *request
      tool: { command: cat page.css, result: "body {}" }
      command: now
      expect:
        - other: { name: carry-images, fields: { "0": { name: count, value: ^1$ } } }
        - replace-context: [mockup\.png, not: image that the user attached]

- name: the host's own compaction does not restart a turn that the user stopped
  steps:
    - do: [{ do: busy }, { row: { kind: interrupted } }]
    - { turn: &compacts { compacting: { cause: threshold } }, expect: [&waits { replace-context: { brief: They stopped you, carry-on: null } }] }
    - session: b
      do: [{ do: work }, { prompt: Empty the okapi table. }, { row: { kind: interrupted } }]
    - { session: b, turn: *compacts, expect: [*waits] }
