- name: stats counts this session's tokens, names the command for each setting, and stores nothing
  steps:
    - { user: Fix the importer., agent: Reading., row: { kind: usage, tokens: 20000 } }
    - { agent: Editing., row: { kind: usage, tokens: 120000 } }
    - { agent: Done., row: { kind: usage, tokens: 120000 } }
    - command: stats
      reply: [3 requests, '\b260k', '/baton idle on +0 +0\.0%', '/baton threshold 100k +1 +\d+\.\d% █', estimates]
      store: ^$
    - { command: stats, style: json, reply: ['"input":260000', '"saved_percent":0\.0,"setting":"idle on"'] }
