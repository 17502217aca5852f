- name: a session goes to a file, and another folder takes it without a turn
  steps:
    - { prompt: Never push to main., do: [{ agent: Understood. }, { command: pin The staging port is 8417. }] }
    - command: export --to ~/work.baton
      expect: [{ other: { name: write-file, fields: { "0": { name: path, value: ^~/work.baton$ } } } }]
      reply: Wrote
    - session: b
      set: { project: /elsewhere/app }
      command: take --file ~/work.baton
      expect: [{ other: { name: read-file, fields: { "1": { name: position }, "2": { name: max-bytes } } } }]
      never: [submit]
      context: [Never push to main, "8417"]

- name: a file that cannot be written gives the host's cause, and is not there to take
  steps:
    - { prompt: Never push to main., do: [{ agent: Understood. }] }
    - script: [{ when: { other: { name: write-file } }, outcome: { failed: { text: the disk is full } } }]
      command: export --to work.baton
      refusal: the disk is full
    - { session: b, command: take --file work.baton, refusal: work.baton, never: [inject, replace-context, write-key] }

- name: a host's advice to use a shell is given with the whole command
  steps:
    - { prompt: Never push to main., do: [{ agent: Understood. }] }
    - script: [{ when: { other: { name: write-file } }, outcome: { failed: { text: "it is too large, so {use_a_shell}" } } }]
      command: export --to work.baton
      refusal: so run `baton export --session a --to work.baton` in a shell

- name: a host without the user's files refuses both verbs
  steps:
    - { prompt: Never push to main., do: [{ agent: Understood. }] }
    - script: [{ when: { other: { name: read-file|write-file } }, outcome: unsupported }]
      do:
        - { command: export --to work.baton, refusal: work.baton }
        - { session: b, command: take --file work.baton, refusal: work.baton }
