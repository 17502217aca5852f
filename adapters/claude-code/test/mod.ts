/** Loads the mod afresh for each test, and raises events to its hooks as Claude Code does. */

import { readFile } from "node:fs/promises";
import type { EngineInterface } from "claude-code";
import { build } from "esbuild";

type Fields = Record<string, unknown>;
type Hook = ($: EngineInterface, e: Fields, next: unknown) => unknown;

const { outputFiles } = await build({
  entryPoints: ["adapters/claude-code/src/register.ts"],
  bundle: true,
  globalName: "mod",
  write: false,
});
const evaluate = new Function("WebAssembly", `${outputFiles[0]?.text}; return mod`);

export const core = await WebAssembly.compile(await readFile(new URL("baton.core.wasm", import.meta.url)));

// Claude Code has these two, and Node 20 does not.
Uint8Array.fromBase64 ??= (text) => new Uint8Array(Buffer.from(text, "base64"));
Promise.withResolvers ??= <T>() => {
  const parts = {} as PromiseWithResolvers<T>;
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};

export class Mod {
  /** While this is set, every call into the guest traps. */
  traps = false;
  /** What is left of each hook's time. */
  readonly budget = { ms: 40_000, remainingMs: 40_000 };
  readonly #hooks: { name: string; matcher: Fields; hook: Hook }[] = [];
  readonly #engine: EngineInterface;

  constructor(engine: EngineInterface) {
    this.#engine = engine;
    const instantiate = (module: WebAssembly.Module) => ({ exports: this.#exportsOf(module) });
    const Instance = new Proxy(WebAssembly.Instance, { construct: (_, [module]) => instantiate(module) });
    evaluate(Object.create(WebAssembly, { Instance: { value: Instance } })).register(
      (name: string, ...rest: [Hook] | [Fields, Hook]) => {
        const [matcher, hook] = rest.length === 1 ? [{}, rest[0]] : rest;
        this.#hooks.push({ name, matcher, hook });
      },
    );
  }

  /** `own` is what the host does by itself, beneath the mod's hook. */
  raise<Input extends Fields, Answer>(event: string, e: Input, own: (e: Input) => Answer): Answer {
    const fits = ([field, wanted]: [string, unknown]) =>
      wanted instanceof RegExp ? typeof e[field] === "string" && wanted.test(e[field]) : e[field] === wanted;
    const found = this.#hooks.find(
      ({ name, matcher }) =>
        (name === event || name === event.replace(/\..*/, ".*")) && Object.entries(matcher).every(fits),
    );
    const { signal } = new AbortController();
    const next = Object.assign((passed: Input) => own(passed), { event, budget: this.budget, signal });
    return found ? (found.hook(this.#engine, e, next) as Answer) : own(e);
  }

  #exportsOf(module: WebAssembly.Module): Fields {
    const trapping = (call: (...values: unknown[]) => unknown) => {
      return (...values: unknown[]) => {
        if (this.traps) throw new WebAssembly.RuntimeError("unreachable");
        return call(...values);
      };
    };
    const entries = Object.entries<unknown>(new WebAssembly.Instance(module).exports);
    return Object.fromEntries(
      entries.map(([name, value]) => [name, typeof value === "function" ? trapping(value as never) : value]),
    );
  }
}
