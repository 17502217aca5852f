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

- name: a repository is the same from its main folder and from a subfolder
  steps:
    - files: { app/.git/HEAD: "ref: refs/heads/fix/été\n", app/src/deep/lib.rs: "" }
      apply: { repository: { folder: app, home: home } }
      gives: { repository: app, branch: fix/été, git-folder: app/.git }
    - apply: { repository: { folder: app/src/deep, home: home } }
      gives: { repository: app, branch: fix/été, git-folder: app/.git }

- name: a repository that keeps its references in reftable has no branch
  steps:
    - files: { app/.git/HEAD: "ref: refs/heads/.invalid\n" }
    - apply: { repository: { folder: app, home: home } }
      gives: { repository: app, branch: "", git-folder: app/.git }

- name: a repository inside another is its own, and a detached one has no branch
  steps:
    - files: { app/.git/HEAD: "ref: refs/heads/main\n", app/vendor/.git/HEAD: "${40*c}\n" }
      apply: { repository: { folder: app/vendor, home: home } }
      gives: { repository: app/vendor, branch: "", git-folder: app/vendor/.git }

- name: a folder outside git has no repository, and gets no id
  steps:
    - { files: { notes/README: "" }, apply: { repository: { folder: notes, home: home } }, gives: {} }
    - { files: { notes/.git: { link: gone } }, apply: { repository: { folder: notes, home: home } }, gives: {} }
    - { apply: { repository: { folder: gone, home: home } }, gives: {} }
    - { apply: { repository: { folder: notes, home: home, write-id: abc } }, gives: failed }
    - { apply: { repository: { folder: notes, home: home, read-id: notes } }, gives: missing }

- name: a worktree shares its repository and its id, and has its own branch
  steps:
    - files:
        app/.git/HEAD: "ref: refs/heads/main\n"
        app/.git/worktrees/tree/HEAD: "ref: refs/heads/topic\n"
        app/.git/worktrees/tree/commondir: "../..\n"
        app/.git/worktrees/tree/gitdir: "${scratch}/tree/.git\n"
        tree/.git: "gitdir: ${scratch}/app/.git/worktrees/tree\n"
        tree/src/lib.rs: ""
      apply: { repository: { folder: tree/src, home: home } }
      gives: { repository: app, branch: topic, git-folder: app/.git }
    - { apply: { repository: { folder: tree/src, home: home, write-id: abc } }, gives: done }
    - apply: { repository: { folder: app, home: home } }
      gives: { repository: app, branch: main, git-folder: app/.git, repository-id: abc }
    - { apply: { repository: { folder: app, home: home, read-id: tree } }, gives: abc }

- name: a worktree may name its repository by a relative path, or through a link
  steps:
    - files:
        app/.git/HEAD: "ref: refs/heads/main\n"
        app/.git/worktrees/tree/HEAD: "ref: refs/heads/topic\n"
        app/.git/worktrees/tree/commondir: "../..\n"
        app/.git/worktrees/tree/gitdir: "../../../../tree/.git\n"
        tree/.git: "gitdir: ../app/.git/worktrees/tree\r\n"
      apply: { repository: { folder: tree, home: home } }
      gives: { repository: app, branch: topic, git-folder: app/.git }
    - files: { shortcut: { link: app }, tree/.git: "gitdir: ${scratch}/shortcut/.git/worktrees/tree\n" }
      apply: { repository: { folder: tree, home: home } }
      gives: { repository: app, branch: topic, git-folder: app/.git }

- name: a download that names another's worktree folder gets neither its repository nor its id
  steps:
    - files:
        app/.git/HEAD: "ref: refs/heads/main\n"
        app/.git/baton-id: "abc\n"
        app/.git/worktrees/tree/HEAD: "ref: refs/heads/topic\n"
        app/.git/worktrees/tree/commondir: "../..\n"
        app/.git/worktrees/tree/gitdir: "${scratch}/tree/.git\n"
        tree/.git: "gitdir: ${scratch}/app/.git/worktrees/tree\n"
        download/.git: "gitdir: ../app/.git/worktrees/tree\n"
        linked/.git: { link: ../app/.git/worktrees/tree }
        twin/.git: { link: ../tree/.git }
      apply: { repository: { folder: download, home: home } }
      gives: { repository: download, branch: topic }
    - { apply: { repository: { folder: linked, home: home } }, gives: { repository: linked, branch: topic } }
    - { apply: { repository: { folder: twin, home: home } }, gives: { repository: twin, branch: "" } }
    - { apply: { repository: { folder: download, home: home, write-id: def } }, gives: failed }
    - { apply: { repository: { folder: app, home: home, read-id: download } }, gives: missing }

- name: a download cannot pass for a worktree by naming itself in turn
  steps:
    - files:
        app/.git/HEAD: "ref: refs/heads/main\n"
        app/.git/baton-id: "abc\n"
        download/.git: "gitdir: own/worktrees/tree\n"
        download/own/worktrees/tree/commondir: "${scratch}/app/.git\n"
        download/own/worktrees/tree/gitdir: "../../../.git\n"
      apply: { repository: { folder: download, home: home } }
      gives: { repository: download, branch: "" }

- name: a bare repository is its worktrees' repository, and not that of a download that names it
  steps:
    - files:
        app.git/HEAD: "ref: refs/heads/main\n"
        app.git/config: "[core]\n\tbare = true\n"
        app.git/baton-id: "abc\n"
        app.git/worktrees/tree/HEAD: "ref: refs/heads/topic\n"
        app.git/worktrees/tree/commondir: "../..\n"
        app.git/worktrees/tree/gitdir: "${scratch}/tree/.git\n"
        tree/.git: "gitdir: ${scratch}/app.git/worktrees/tree\n"
        app/.git: "gitdir: ../app.git\n"
        linked/.git: { link: ../app.git }
      apply: { repository: { folder: tree, home: home } }
      gives: { repository: app.git, branch: topic, git-folder: app.git, repository-id: abc }
    - { apply: { repository: { folder: app, home: home } }, gives: { repository: app, branch: main } }
    - { apply: { repository: { folder: linked, home: home } }, gives: { repository: linked, branch: main } }
    - { apply: { repository: { folder: app, home: home, write-id: def } }, gives: failed }
    - { apply: { repository: { folder: app, home: home, read-id: app.git } }, gives: abc }

- name: a separate git folder serves its checkout and its worktrees
  steps:
    - files:
        worktrees/elsewhere/HEAD: "ref: refs/heads/main\n"
        worktrees/elsewhere/config: "[core]\n\tbare = false\n"
        worktrees/elsewhere/worktrees/tree/HEAD: "ref: refs/heads/topic\n"
        worktrees/elsewhere/worktrees/tree/commondir: "../..\n"
        worktrees/elsewhere/worktrees/tree/gitdir: "${scratch}/tree/.git\n"
        app/.git: "gitdir: ${scratch}/worktrees/elsewhere\n"
        tree/.git: "gitdir: ${scratch}/worktrees/elsewhere/worktrees/tree\n"
        linked/.git: { link: ../worktrees/elsewhere }
      apply: { repository: { folder: app, home: home } }
      gives: { repository: app, branch: main, git-folder: worktrees/elsewhere }
    - apply: { repository: { folder: linked, home: home } }
      gives: { repository: linked, branch: main, git-folder: worktrees/elsewhere }
    - { apply: { repository: { folder: app, home: home, write-id: abc } }, gives: done }
    - apply: { repository: { folder: tree, home: home } }
      gives: { repository: worktrees/elsewhere, branch: topic, git-folder: worktrees/elsewhere, repository-id: abc }
    - { apply: { repository: { folder: app, home: home, read-id: worktrees/elsewhere } }, gives: abc }

- name: a submodule has a git folder and an id of its own
  steps:
    - files:
        app/.git/HEAD: "ref: refs/heads/main\n"
        app/.git/baton-id: "abc\n"
        app/.git/modules/lib/HEAD: "ref: refs/heads/stable\n"
        app/lib/.git: "gitdir: ../.git/modules/lib\n"
      apply: { repository: { folder: app/lib, home: home } }
      gives: { repository: app/lib, branch: stable, git-folder: app/.git/modules/lib }
    - { apply: { repository: { folder: app, home: home, read-id: app/.git/modules/lib } }, gives: missing }

- name: a bare repository beside the .git file that names it is that folder's own
  steps:
    - files:
        app/.git: "gitdir: ./.bare\n"
        app/.bare/HEAD: "ref: refs/heads/main\n"
        app/.bare/config: "[core]\n\tbare = true\n"
        app/.bare/worktrees/topic/HEAD: "ref: refs/heads/topic\n"
        app/.bare/worktrees/topic/commondir: "../..\n"
        app/.bare/worktrees/topic/gitdir: "${scratch}/app/topic/.git\n"
        app/topic/.git: "gitdir: ${scratch}/app/.bare/worktrees/topic\n"
      apply: { repository: { folder: app, home: home } }
      gives: { repository: app, branch: main, git-folder: app/.bare }
    - apply: { repository: { folder: app/topic, home: home } }
      gives: { repository: app/.bare, branch: topic, git-folder: app/.bare }

- name: a .git file that leads to no repository gives no git folder
  steps:
    - files:
        documents/letter: ""
        stray/.git: "gitdir: ../documents\n"
        moved/.git: "gitdir: ../gone\n"
        blank/.git: ""
        blank/HEAD: ""
        garbled/.git: "gitdir: a\0b\n"
      apply: { repository: { folder: stray, home: home } }
      gives: { repository: stray, branch: "" }
    - { apply: { repository: { folder: moved, home: home } }, gives: { repository: moved, branch: "" } }
    - { apply: { repository: { folder: blank, home: home } }, gives: { repository: blank, branch: "" } }
    - { apply: { repository: { folder: garbled, home: home } }, gives: { repository: garbled, branch: "" } }
    - { apply: { repository: { folder: stray, home: home, write-id: abc } }, gives: failed }

- name: a repository in the home folder does not claim the folders below it
  steps:
    - files:
        home/.git/HEAD: "ref: refs/heads/main\n"
        home/.git/baton-id: "abc\n"
        home/.git/worktrees/tree/HEAD: "ref: refs/heads/topic\n"
        home/.git/worktrees/tree/commondir: "../..\n"
        home/.git/worktrees/tree/gitdir: "${scratch}/home/tree/.git\n"
        home/tree/.git: "gitdir: ${scratch}/home/.git/worktrees/tree\n"
        home/notes/README: ""
        home/app/.git/HEAD: "ref: refs/heads/main\n"
        linked-home: { link: home }
      apply: { repository: { folder: home/notes, home: home } }
      gives: {}
    - { apply: { repository: { folder: home/notes, home: linked-home } }, gives: {} }
    - { apply: { repository: { folder: home/notes, home: home, write-id: def } }, gives: failed }
    - { apply: { repository: { folder: home, home: home, read-id: home/notes } }, gives: missing }
    - apply: { repository: { folder: home, home: home } }
      gives: { repository: home, branch: main, git-folder: home/.git, repository-id: abc }
    - apply: { repository: { folder: home/tree, home: home } }
      gives: { repository: home, branch: topic, git-folder: home/.git, repository-id: abc }
    - apply: { repository: { folder: home/app, home: home } }
      gives: { repository: home/app, branch: main, git-folder: home/app/.git }

- name: a repository's id is written as one line, replaced, and read from any folder
  steps:
    - files: { app/.git/HEAD: "ref: refs/heads/main\n", app/src/lib.rs: "", other/.baton.json: { link: ../app/.git/baton-id } }
      apply: { repository: { folder: other, home: home, read-id: app } }
      gives: missing
    - { apply: { repository: { folder: app/src, home: home, write-id: "0" } }, gives: done }
    - { apply: { repository: { folder: app, home: home, write-id: 09af } }, gives: done }
    # The link shows the file as it is, untrimmed.
    - { apply: { project-settings: other }, gives: "09af\n" }
    - { apply: { repository: { folder: other, home: home, read-id: app } }, gives: 09af }
    - { apply: { repository: { folder: other, home: home, read-id: app/src } }, gives: 09af }
    - { apply: { repository: { folder: other, home: home, read-id: app/.git } }, gives: 09af }
    - { apply: { repository: { folder: app, home: home, read-id: app/gone } }, gives: missing }
    # A repository that has moved may leave a link behind, and is then no longer there.
    - files: { former: { link: app } }
      apply: { repository: { folder: app, home: home, read-id: former } }
      gives: missing

- name: a repository's id is 1 to 64 hexadecimal digits
  steps:
    - files: { app/.git/HEAD: "ref: refs/heads/main\n" }
      apply: { repository: { folder: app, home: home, write-id: "" } }
      gives: failed
    - { apply: { repository: { folder: app, home: home, write-id: ABC } }, gives: failed }
    - { apply: { repository: { folder: app, home: home, write-id: "abc\n" } }, gives: failed }
    - apply: { repository: { folder: app, home: home, write-id: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef0 } }
      gives: failed
    - { apply: { repository: { folder: app, home: home, read-id: app } }, gives: missing }
    - apply: { repository: { folder: app, home: home, write-id: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef } }
      gives: done

- name: a repository's id is read from the start of a regular file only
  steps:
    - files:
        long/.git/baton-id: "${4093* }abcdef"
        blank/.git/baton-id: " \n"
        nested/.git/baton-id/inner: abc
        linked/.git/baton-id: { link: ../../private }
        private: abc
        probe/.baton.json: { link: ../private }
      apply: { repository: { folder: long, home: home, read-id: long } }
      gives: abc
    - { apply: { repository: { folder: long, home: home, read-id: blank } }, gives: missing }
    - { apply: { repository: { folder: long, home: home, read-id: nested } }, gives: missing }
    - { apply: { repository: { folder: long, home: home, read-id: linked } }, gives: missing }
    - { apply: { repository: { folder: nested, home: home, write-id: def } }, gives: failed }
    - { apply: { repository: { folder: linked, home: home, write-id: def } }, gives: done }
    - { apply: { repository: { folder: long, home: home, read-id: linked } }, gives: def }
    - { apply: { project-settings: probe }, gives: abc }

- name: settings above a folder reach it, also outside a repository
  steps:
    - files:
        .baton.json: "\uFEFFtop\n"
        team.json: team
        a/.baton.json: { link: ../team.json }
        a/b/.baton.json/inner: ""
        a/b/c/.baton.json: { link: gone }
        a/b/c/d/.baton.json: ""
        a/b/c/d/e/.baton.json: own
      apply: { repository: { folder: a/b/c/d/e, home: a } }
      gives: { enclosing-settings: ["", team, "\uFEFFtop\n"] }

- name: settings in and above a repository reach its subfolders and worktrees, each once
  steps:
    - files:
        .baton.json: top
        code/.baton.json: work
        code/app/.baton.json: app
        code/app/src/lib.rs: ""
        code/app/.git/HEAD: "ref: refs/heads/main\n"
        code/app/.git/worktrees/tree/HEAD: "ref: refs/heads/topic\n"
        code/app/.git/worktrees/tree/commondir: "../..\n"
        code/app/.git/worktrees/tree/gitdir: "${scratch}/code-trees/tree/.git\n"
        code-trees/.baton.json: trees
        code-trees/tree/.baton.json: own
        code-trees/tree/.git: "gitdir: ${scratch}/code/app/.git/worktrees/tree\n"
      apply: { repository: { folder: code/app, home: home } }
      gives: { repository: code/app, branch: main, git-folder: code/app/.git, enclosing-settings: [work, top] }
    - apply: { repository: { folder: code/app/src, home: home } }
      gives: { repository: code/app, branch: main, git-folder: code/app/.git, enclosing-settings: [app, work, top] }
    - apply: { repository: { folder: code-trees/tree, home: home } }
      gives: { repository: code/app, branch: topic, git-folder: code/app/.git, enclosing-settings: [trees, top, app, work] }

- name: a user's file is read by its offsets, from the working folder or the home folder, and through a link
  steps:
    - files: { app/work.baton: "0123456789", home/été.baton: été, app/linked: { link: ../home/été.baton } }
      apply:
        user-files:
          folder: app
          home: home
          effects:
            - { read-file: { path: work.baton, position: "2", max-bytes: "3" } }
            - { read-file: { path: ../app/work.baton, position: "5", max-bytes: "5" } }
            - { read-file: { path: work.baton, position: "50", max-bytes: "1" } }
            - { read-file: { path: ~/été.baton, position: "0", max-bytes: "99" } }
            - { read-file: { path: linked, position: "0", max-bytes: "99" } }
            - { read-file: { path: gone.baton, position: "0", max-bytes: "99" } }
            - { read-file: { path: "~", position: "0", max-bytes: "99" } }
      gives:
        outcomes:
          - { text: "234", next: 5, last: false }
          - { text: "56789", next: 10, last: true }
          - { text: "", next: 50, last: true }
          - { text: été, next: 5, last: true }
          - { text: été, next: 5, last: true }
          - missing
          - failed
        folder: { work.baton: "0123456789", linked: été }

- name: a user's file is replaced with its last part, and a task that ends sooner leaves nothing
  steps:
    - files: { app/work.baton: old }
      apply:
        user-files:
          folder: app
          home: home
          effects: [{ write-file: { path: work.baton, text: "lost ", has-more: "true" } }]
      gives: { outcomes: [done], folder: { work.baton: old } }
    - apply:
        user-files:
          folder: app
          home: app
          effects:
            - { write-file: { path: work.baton, text: "été ", has-more: "true" } }
            - { write-file: { path: work.baton, text: "2026", has-more: "false" } }
            - { write-file: { path: ~/other.baton, text: alone } }
      gives: { outcomes: [done, done, done], folder: { work.baton: été 2026, other.baton: alone } }

- name: a user's file makes no folder, and replaces no folder or link
  steps:
    - files: { notes: kept, app/linked: { link: ../notes }, app/docs/README: "" }
      apply:
        user-files:
          folder: app
          home: home
          effects:
            - { write-file: { path: new/work.baton, text: a } }
            - { write-file: { path: docs, text: a } }
            - { write-file: { path: linked, text: a } }
      gives: { outcomes: [failed, failed, failed], folder: { docs: null, linked: kept } }
