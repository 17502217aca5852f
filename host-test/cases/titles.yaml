- name: a successor is titled after its parent, with the next number
  host: &opens { abilities: [open-session], environment: { BATON_TARGET: new-session } }
  steps:
    - { set: { title: Fix the importer }, do: work }
    - { command: now, expect: [{ open-session: { title: '^Fix the importer\D+2\D*$', asked-by-user: true } }] }
    - { session: a+, do: work }
    - { session: a+, command: now, expect: [{ open-session: { title: '^Fix the importer\D+3\D*$' } }] }

- name: a goal titles the successor
  host: *opens
  steps:
    - { set: { title: Fix the importer }, do: work }
    - { command: now Ship the zip writer, expect: [{ open-session: { title: ^Ship the zip writer } }] }

- name: a session without a title still gives its successor one
  host: *opens
  steps:
    - { do: work }
    - { command: now, expect: [{ open-session: { title: '\w\w.*2' } }] }

- name: a number that belongs to the title is not taken for the successor's
  host: *opens
  steps:
    - { set: { title: Upgrade to Postgres 16 }, do: work }
    - { command: now, expect: [{ open-session: { title: '^Upgrade to Postgres 16\D+2\D*$' } }] }

- name: a Chinese title is continued in Chinese
  host: *opens
  steps:
    - { set: { title: 修复导入器 }, do: work }
    - { command: now, expect: [{ open-session: { title: ['^修复导入器.*[续第]', "[2二]", not: "[a-z]"] } }] }

- name: a Japanese title is continued in Japanese
  host: *opens
  steps:
    - { set: { title: インポートを直す }, do: work }
    - { command: now, expect: [{ open-session: { title: ['^インポートを直す.*(続|その|パート)', "2", not: "[a-z]"] } }] }

- name: a Korean title is continued in Korean
  host: *opens
  steps:
    - { set: { title: 가져오기 수정 }, do: work }
    - { command: now, expect: [{ open-session: { title: ['^가져오기 수정.*[가-힣]', "2", not: "[a-z]"] } }] }

- name: an Arabic title is numbered in Arabic digits
  host: *opens
  steps:
    - { set: { title: إصلاح أداة الاستيراد }, do: work }
    - { command: now, expect: [{ open-session: { title: ["^إصلاح أداة الاستيراد", "\u0662", not: "[a-z0-9]"] } }] }

- name: a Persian title is numbered in Persian digits, and keeps its zero-width non-joiner
  host: *opens
  steps:
    - { set: { title: "پاک\u200cسازی داده\u200cها" }, do: work }
    - command: now
      expect: [{ open-session: { title: ["^پاک\u200cسازی داده\u200cها", "\u06f2", not: "[a-z0-9]"] } }]
    - { session: a+, do: work }
    - { session: a+, command: now, expect: [{ open-session: { title: ["\u06f3", not: "\u06f2"] } }] }

- name: a title that starts with a byte-order mark crosses the driver unchanged
  host: *opens
  steps:
    - { set: { title: "\ufeffFix the importer" }, do: work }
    - { command: now, expect: [{ open-session: { title: "^\ufeffFix the importer" } }] }
