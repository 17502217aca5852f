- name: recent steps follow the brief unchanged, and the story does not repeat them
  host: &gives { gives-recent: true }
  steps:
    - do: busy
    - do: cross
      expect: [{ replace-context: { brief: [Never push to main, not: "row 812|trims each row"], keep-last: 6 } }]
      context: '^<baton-brief.*</baton-brief>\s*cat importer\.log\nrow 812.*trims each row.*Now port.*export_unseen'

- name: an adapter that cannot give recent steps keeps the unseen ones, and the story has the rest
  steps:
    - do: busy
    - { do: cross, expect: [{ replace-context: { brief: [row 812, trims each row], keep-last: 2 } }] }

- name: keep bounds the recent steps, which start with a call and never with its result
  host: *gives
  steps:
    - { command: keep 1k, prompt: Read the shards. }
    - { repeat: 9, tool: { command: "cat shard-${n}", result: "${300*data }" } }
    - { do: cross, expect: [{ replace-context: { keep-last: 4 } }], context: '</baton-brief>\s*cat shard-8' }

- name: with keep off, or in pointer mode, only what the model has not seen stays
  host: *gives
  steps:
    - { command: keep off, do: [{ do: busy }, { do: cross, expect: [{ replace-context: { keep-last: 2 } }] }] }
    - session: b
      do: [{ command: keep auto }, { command: mode pointer }, { do: busy }]
    - { session: b, do: cross, expect: [{ replace-context: { keep-last: 2 } }] }

- name: unseen results go along even if they are more than keep
  host: *gives
  steps:
    - { command: keep 100, do: work }
    - { user: Read the dump., tool: { command: cat dump, result: "${900*data }" } }
    - { do: cross, expect: [{ replace-context: { keep-last: 2 } }] }

- name: recent steps give way before the brief, so that all stays under a third of the threshold
  host: *gives
  steps:
    - do: [{ command: threshold 30k }, { command: keep 100k }, { command: budget 20000 }, { prompt: Read the shards. }]
    - { repeat: 60, agent: "Shard ${n} holds ${80*data }", tool: { command: "cat shard-${n}", result: "${320*data }" } }
    - { do: cross, expect: [{ replace-context: { brief: { min: 17000 } } }], context: { min: 33000, max: 40000 } }

- name: an earlier brief is never kept as a recent step
  host: *gives
  steps:
    - do: [{ do: busy }, { do: cross }, { usage: 20000, tool: { command: ls, result: src } }]
    - { wait: 20m, do: cross, context: [^<baton-brief, not: "<baton-brief.*<baton-brief"] }

- name: a context that goes on with no prompt does not end with the agent's message
  host: *gives
  steps:
    - { do: busy }
    - { agent: "Next I will read the tests:", do: cross, expect: [{ replace-context: { keep-last: 0 } }] }

- name: after an overflow only the unseen step stays a message, since the others may hold large images
  host: *gives
  steps:
    - { session: a, do: busy }
    - { session: b, do: busy }
    - session: a
      turn: { compacting: { cause: overflow } }
      expect: [{ replace-context: { keep-last: 2 } }]
      context: &quoted '</baton-brief>\s*<baton-carried>.*without any images.*row 812.*</baton-carried>\s*cat exporter\.py'
    - session: b
      turn: { refused: { message: Request too large (max 32MB). Remove older images. } }
      expect: [{ replace-context: { keep-last: 2 } }]
      context: *quoted

- name: the images of a request that overflowed do not come back with a later handoff of its turn
  needs-one-process: the instance remembers the overflow
  steps:
    - row: &request { kind: user, text: Make it look like this., attachments: [{ image: true, path: /tmp/mockup.png }] }
      tool: { command: cat page.css, result: "body {}" }
      turn: { compacting: { cause: overflow } }
      expect: [{ replace-context: 1 image that the user attached }]
      never: [&carries { other: { name: carry-images } }]
    - { tool: { command: ls, result: src }, command: now, expect: [replace-context], never: [*carries] }
    - { agent: It is done., turn: finished }
    - { row: *request, tool: { command: ls, result: src }, command: now, expect: [*carries] }

- name: a new session gets the recent steps as text
  host: { gives-recent: true, abilities: [open-session, submit], environment: { BATON_TARGET: new-session } }
  steps:
    - do: [{ do: busy }, { do: cross }]
    - { session: a+, context: '</baton-brief>\s*<baton-carried>.*row 812.*export_unseen.*</baton-carried>' }

- name: a skill and a rules file go beside the brief, and are not the user's words
  steps:
    - prompt: Review the change.
    - row: { kind: skill, name: review, text: Read each hunk twice. }
    - row: { kind: rules, path: api/AGENTS.md, text: Handlers never log a body. }
    - command: now
      expect: [{ replace-context: '</baton-brief>\s*<baton-carried>.*each hunk twice.*api/AGENTS\.md\nHandlers never' }]

- name: a prompt that opens like a host's note is carried
  steps:
    - do: work
    - { prompt: "Caveat: the totals are in cents." }
    - { do: cross, expect: [{ replace-context: { keep-last: 1 } }], context: '</baton-brief>\s*Caveat: the totals' }
