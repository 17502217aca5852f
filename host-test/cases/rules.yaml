# What an adapter gets from its driver, so that it is the same on every host.

- name: the store is in the home folder unless BATON_HOME names another
  steps:
    - { apply: { store-folder: { home: /home/me } }, gives: /home/me/.baton }
    - { apply: { store-folder: { chosen: "", home: /home/me } }, gives: /home/me/.baton }
    - { apply: { store-folder: { chosen: /srv/store, home: /home/me } }, gives: /srv/store }

- name: a tilde that opens BATON_HOME is the home folder
  steps:
    - { apply: { store-folder: { chosen: ~/notes/été, home: /home/me } }, gives: /home/me/notes/été }
    - { apply: { store-folder: { chosen: "~", home: /home/me } }, gives: /home/me }
    - { apply: { store-folder: { chosen: ~old/store, home: /home/me } }, gives: ~old/store }
    - { apply: { store-folder: { chosen: /srv/~/store, home: /home/me } }, gives: /srv/~/store }

- name: recall searches for a query, whatever else the model filled in
  steps:
    - { apply: { recall-line: { query: heron mirror } }, gives: recall -- heron mirror }
    - { apply: { recall-line: { query: heron, turn: 0 } }, gives: recall -- heron }
    - { apply: { recall-line: { query: --turn 3, turn: null } }, gives: recall -- --turn 3 }
    - { apply: { recall-line: { query: 404 } }, gives: recall -- 404 }

- name: recall opens a turn when the query is blank
  steps:
    - { apply: { recall-line: { turn: 3 } }, gives: recall --turn 3 }
    - { apply: { recall-line: { query: " ", turn: "3" } }, gives: recall --turn 3 }
    - { apply: { recall-line: { query: null, turn: 3.0 } }, gives: recall --turn 3 }

- name: a turn that is no whole number never reaches the command
  steps:
    - { apply: { recall-line: { turn: 3 --from other } }, gives: "recall -- " }
    - { apply: { recall-line: { turn: -1 } }, gives: "recall -- " }
    - { apply: { recall-line: { turn: 2.5 } }, gives: "recall -- " }
    - { apply: { recall-line: { turn: true } }, gives: "recall -- " }
    - { apply: { recall-line: {} }, gives: "recall -- " }

- name: the gauge counts the request, its cached part and the reply
  steps:
    - { apply: { count-tokens: { input: 1, cache-read: 20, cache-write: 300, output: 4000 } }, gives: 4321 }

- name: a reply whose request was not counted is no reading
  steps:
    - { apply: { count-tokens: { input: 0, cache-read: 0, cache-write: 0, output: 50 } }, gives: null }

- name: a project's settings may be a link to a file
  steps:
    - files: { team.json: '{"mode": "pointer"}', app/.baton.json: { link: ../team.json } }
      apply: { project-settings: app }
      gives: '{"mode": "pointer"}'

- name: a project's settings that lead nowhere are missing
  steps:
    - { files: { bare/README: "" }, apply: { project-settings: bare }, gives: missing }
    - { files: { app/.baton.json: { link: gone.json } }, apply: { project-settings: app }, gives: missing }

- name: a project's settings that are no regular file are refused
  steps:
    - { files: { app/.baton.json/inner: "{}" }, apply: { project-settings: app }, gives: failed }
    - { files: { linked/.baton.json: { link: ../app } }, apply: { project-settings: linked }, gives: failed }
