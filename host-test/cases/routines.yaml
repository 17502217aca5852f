# Steps that cases share. The default host has a window of 200k and a wall at 160k,
# so `auto` hands off at 152k and warns at 121.6k.

# One finished turn, which states a rule.
work:
  - prompt: Fix the importer. Never push to main.
  - usage: 20000
    tool: { command: cat importer.log, result: "row 812 rejected: checksum_zebra mismatch" }
    turn: paused
  - agent: The importer now trims each row before it computes the checksum.
    usage: 30000
    turn: finished

# A turn that is under way: the model has not seen the last tool result.
busy:
  - do: work
  - prompt: Now port the exporter.
  - usage: 40000
    tool: { command: cat exporter.py, result: "def export_unseen(rows): ..." }

# A final answer crosses the line.
fill:
  - prompt: Tidy up the tests as well.
  - usage: 50000
  - agent: The tests are tidy.
    usage: 155000
    turn: finished

# A request inside a tool loop crosses the line.
cross:
  - usage: 155000
    turn: paused

park:
  - do: work
  - command: write
    reply: "."

# A prompt that must bring no brief with it.
ask-in-vain:
  - prompt: What is in this folder?
    never: [{ inject: "<baton-brief|push to main" }, replace-context|open-session]

ask-and-receive:
  - prompt: Where were we?
    expect: [{ inject: [<baton-brief, Never push to main\., </baton-brief>], times: 1 }]

hands-off-at-160k:
  - { do: work }
  - { usage: 159000, turn: finished, never: [replace-context] }
  - { usage: 160000, turn: finished, expect: [replace-context] }

hands-off-at-100k:
  - { do: work }
  - { usage: 99000, turn: finished, never: [replace-context] }
  - { usage: 100000, turn: finished, expect: [replace-context] }

hands-off-at-auto:
  - { do: work }
  - { usage: 151000, turn: finished, never: [replace-context] }
  - { usage: 152000, turn: finished, expect: [replace-context] }

stays-out-of-the-way:
  - do: [{ do: work }, { do: fill }, { turn: { compacting: { cause: threshold } } }, { turn: compacted }]
    never: [replace-context|open-session|request-compaction|inject|submit|draft]

# Five active hours and 1,685 messages.
long-day:
  - { prompt: Work through the backlog., usage: 20000 }
  - repeat: 842
    wait: 20s
    user: Next, ticket ${n}.
    agent: Ticket ${n} is closed.

# Nears the threshold, so that the next prompt brings the request for a note. Captures its id.
request-note:
  - do: work
  - { usage: 130000, turn: finished }
  - prompt: Go on.
    expect: [{ inject: [handoff note, '(?<id>[a-z-]*[0-9a-f]{6,}[a-z0-9-]*)'] }]

record:
  - turn: { other: { name: record, fields: [] } }

# A recording, a project pin and a waiting handoff. Captures the id that the repository gets.
leave-memory:
  - do: [{ do: work }, { do: record }, { command: pin --project Use tabs in Makefiles. }, { command: write }]
    expect: [{ other: { name: write-repository-id, fields: { "0": { value: "(?<id>.+)" } } } }]

finds-no-memory:
  - do: [{ prompt: Hello. }, { command: recall checksum_zebra }, { command: sessions }, { command: pin }, { command: take }]
    never: [{ inject|reply|notify: "push to main|row 812|Fix the importer|Makefiles" }]

# Leaves two recorded sessions here, and one in another repository.
three-sessions:
  - { session: a, do: [{ do: work }, { do: record }] }
  - { session: b, user: Keep the prices., agent: I will., do: record }
  - { session: far, set: { project: /projects/zoo }, user: Feed the okapi., agent: It is fed., do: record }
