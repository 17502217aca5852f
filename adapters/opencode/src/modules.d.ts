/** The modules that the host provides, as far as Baton uses them. */

declare module "solid-js" {
  export function createSignal<T>(value: T): [() => T, (change: (value: T) => T) => void];
  export function createEffect(effect: () => void): void;
}

declare module "@opentui/solid" {
  export function createElement(tag: string): object;
  export function insert(parent: object, content: () => string | object): void;
  export function setProp(element: object, name: string, value: unknown): void;
}

declare module "bun:sqlite" {
  export class Database {
    constructor(path: string, options: { readonly: true });
    query(sql: string): { all(...parameters: (string | number)[]): unknown[] };
    close(): void;
  }
}

/** Only in version 2. */
declare module "effect/Schema" {
  export function toCodecJson(schema: unknown): unknown;
  export function decodeUnknownSync(codec: unknown): (json: unknown) => unknown;
}
