/** What a folder's git repository is, found without running git. `host-test/cases/rules.yaml` states the rule. */

import type { RepositoryFacts } from "./extensions.ts";
import { type Files, PROJECT_SETTINGS_BYTES, replaceFile, type Stat } from "./files.ts";

const ID_FILE = "baton-id";
const LINE_BYTES = 4096;
const CONFIG_BYTES = 65_536;

/** Its paths are as `slashed` gives them. */
interface Repository {
  mainFolder: string;
  /** The folder with this checkout's `HEAD`. */
  ownFolder?: string;
  /** Git's common folder, unless it may be another repository's. */
  gitFolder?: string;
}

/**
 * Finds repositories for one user. Calls that do not depend on each other are made together, since
 * in Claude Code each is a round trip to another thread.
 */
export class Repositories {
  readonly #files: Files;
  readonly #home: string | undefined;

  constructor(files: Files, home: string | undefined) {
    this.#files = files;
    this.#home = home;
  }

  /** Takes the working folder's real path. Never rejects. */
  async factsOf(project: string): Promise<RepositoryFacts> {
    const folder = slashed(project);
    const spelt = (path: string) => (project.startsWith("/") ? path || "/" : path.replaceAll("/", "\\"));
    const [repository, settingsAbove] = await Promise.all([
      this.#find(folder),
      this.#settingsIn(ancestors(folder).slice(1)),
    ]);
    if (!repository) return { enclosingSettings: settingsAbove };

    const { mainFolder, ownFolder, gitFolder } = repository;
    const [head, id, otherSettings] = await Promise.all([
      ownFolder === undefined ? undefined : this.#readLine(`${ownFolder}/HEAD`),
      this.#readId(gitFolder),
      this.#settingsIn(ancestors(mainFolder).filter((other) => !isWithin(folder, other))),
    ]);
    return {
      mainFolder: spelt(mainFolder),
      branch: branchIn(head),
      gitFolder: gitFolder === undefined ? undefined : spelt(gitFolder),
      id,
      enclosingSettings: [...settingsAbove, ...otherSettings],
    };
  }

  /** A folder that is gone has no id, whatever repository lies around its place, or a link there leads to. */
  async idOf(path: string): Promise<string | undefined> {
    const folder = slashed(path);
    if (!isAbsolute(path) || (await this.#realPath(path)) !== folder) return undefined;
    const [holdsHead, entry] = await Promise.all([this.#holdsHead(folder), this.#target(`${folder}/.git`)]);
    return this.#readId(holdsHead && !entry ? folder : (await this.#find(folder))?.gitFolder);
  }

  /** Throws if the id is refused or the disk fails. */
  async writeId(project: string, id: string): Promise<void> {
    if (!/^[0-9a-f]{1,64}$/.test(id)) throw new Error("not a repository's id");
    const repository = await this.#find(slashed(await this.#files.realPath(project)));
    if (repository?.gitFolder === undefined) throw new Error("this session has no git folder");
    await replaceFile(this.#files, `${repository.gitFolder}/${ID_FILE}`, `${id}\n`);
  }

  async #find(folder: string): Promise<Repository | undefined> {
    const candidates = ancestors(folder);
    const [home, entries] = await Promise.all([
      this.#home ? this.#realPath(this.#home) : undefined,
      Promise.all(candidates.map((candidate) => this.#gitEntry(candidate))),
    ]);
    const index = entries.findIndex((kind) => kind !== undefined);
    const [top, kind] = [candidates[index], entries[index]];
    // A repository of dotfiles would otherwise give all the user's other folders one memory.
    if (top === undefined || (top !== folder && top === home)) return undefined;

    const entry = `${top}/.git`;
    if (kind === "folder") return { mainFolder: top, ownFolder: entry, gitFolder: entry };
    const ownFolder = await (kind === "link" ? this.#realPath(entry) : this.#follow(top, ".git", "gitdir: "));
    if (ownFolder === undefined) return { mainFolder: top };
    const common = await this.#commonFolderOfWorktree(top, ownFolder);
    if (common !== undefined)
      return { mainFolder: common.replace(/\/\.git$/, ""), ownFolder, gitFolder: common };
    const gitFolder = (await this.#mayBelongTo(top, ownFolder)) ? ownFolder : undefined;
    return { mainFolder: top, ownFolder, gitFolder };
  }

  /** What the folder's `.git` is. A link that leads nowhere is nothing. */
  async #gitEntry(folder: string): Promise<Stat["kind"] | undefined> {
    const path = `${folder}/.git`;
    const kind = (await this.#entry(path))?.kind;
    return kind === "link" && !(await this.#target(path)) ? undefined : kind;
  }

  /** A downloaded folder could name any repository, but only a real worktree is named by it in turn. */
  async #commonFolderOfWorktree(top: string, own: string): Promise<string | undefined> {
    const [common, named] = await Promise.all([this.#follow(own, "commondir"), this.#follow(own, "gitdir")]);
    return named === `${top}/.git` && ancestors(own)[1] === `${common}/worktrees` ? common : undefined;
  }

  /** Git keeps no pointer back from a separate git folder, so this only rules out what is plainly another's. */
  async #mayBelongTo(top: string, gitFolder: string): Promise<boolean> {
    const owners = ancestors(gitFolder)
      .slice(1)
      .filter((above) => above.endsWith("/worktrees"))
      .map((above) => above.slice(0, -"/worktrees".length));
    const [holdsHead, isBareElsewhere, areRepositories] = await Promise.all([
      this.#holdsHead(gitFolder),
      !isWithin(gitFolder, top) && this.#isBare(gitFolder),
      Promise.all(owners.map((owner) => this.#holdsHead(owner))),
    ]);
    return holdsHead && !isBareElsewhere && !areRepositories.includes(true);
  }

  async #holdsHead(folder: string): Promise<boolean> {
    return (await this.#target(`${folder}/HEAD`))?.kind === "file";
  }

  async #isBare(gitFolder: string): Promise<boolean> {
    const config = (await this.#readText(`${gitFolder}/config`, CONFIG_BYTES)) ?? "";
    return /(^|\n)bare=true/i.test(config.replace(/[ \t]/g, ""));
  }

  async #settingsIn(folders: string[]): Promise<string[]> {
    const texts = await Promise.all(
      folders.map((folder) => this.#readText(`${folder}/.baton.json`, PROJECT_SETTINGS_BYTES)),
    );
    return texts.filter((text) => text !== undefined);
  }

  /** The real path of what a file in `folder` names after `prefix`. */
  async #follow(folder: string, file: string, prefix = ""): Promise<string | undefined> {
    const path = after(prefix, await this.#readLine(`${folder}/${file}`));
    if (path === undefined) return undefined;
    return this.#realPath(isAbsolute(path) ? path : `${folder}/${path}`);
  }

  /** A link could put the start of any of the user's files into the store. */
  async #readId(gitFolder: string | undefined): Promise<string | undefined> {
    if (gitFolder === undefined) return undefined;
    const path = `${gitFolder}/${ID_FILE}`;
    const [entry, id] = await Promise.all([this.#entry(path), this.#readLine(path)]);
    return entry?.kind === "file" ? id : undefined;
  }

  /** Trimmed of ASCII's white space, and undefined if nothing is left. */
  async #readLine(path: string): Promise<string | undefined> {
    return (await this.#readText(path, LINE_BYTES))?.replace(/^[ \t\n\f\r]+|[ \t\n\f\r]+$/g, "") || undefined;
  }

  /** Looks before it reads, since a pipe would never end. */
  async #readText(path: string, maxBytes: number): Promise<string | undefined> {
    if ((await this.#target(path))?.kind !== "file") return undefined;
    const bytes = await this.#files.read(path, 0, maxBytes).catch(() => undefined);
    return bytes && decode(bytes);
  }

  #entry(path: string): Promise<Stat | undefined> {
    return this.#files.stat(path).catch(() => undefined);
  }

  #target(path: string): Promise<Stat | undefined> {
    return this.#files.stat(path, { followsLink: true }).catch(() => undefined);
  }

  #realPath(path: string): Promise<string | undefined> {
    return this.#files.realPath(path).then(slashed, () => undefined);
  }
}

/** Empty if there is none. With reftable, `HEAD` always names `.invalid`, and only git can read the real one. */
function branchIn(head: string | undefined): string {
  const branch = after("ref: refs/heads/", head) ?? "";
  return branch === ".invalid" ? "" : branch;
}

/** With `/` between the parts and none at the end, so the root is empty. A mod of Claude Code's has no `node:path`. */
function slashed(path: string): string {
  return (path.startsWith("/") ? path : path.replaceAll("\\", "/")).replace(/\/$/, "");
}

/** The folder itself, and then each above it. */
function ancestors(folder: string): string[] {
  const parts = folder.split("/");
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("/"));
}

/** Keeps a byte order mark. Claude Code 2.1.358 drops one that comes first, even with `ignoreBOM`. */
function decode(bytes: Uint8Array): string {
  const padded = new Uint8Array(bytes.length + 1);
  padded.set(bytes, 1);
  return new TextDecoder().decode(padded).slice(1);
}

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

function isAbsolute(path: string): boolean {
  return /^(\/|\\\\|[a-z]:[/\\])/i.test(path);
}

function after(prefix: string, text: string | undefined): string | undefined {
  return text?.startsWith(prefix) ? text.slice(prefix.length) : undefined;
}
