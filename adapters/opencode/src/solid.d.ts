/** The part of the terminal's UI library that Baton uses. The host provides both modules. */

declare module "solid-js" {
  export function createSignal<T>(value: T): [() => T, (change: (value: T) => T) => void];
}

declare module "@opentui/solid" {
  export function createElement(tag: string): object;
  export function insert(parent: object, content: () => string): void;
  export function setProp(element: object, name: string, value: unknown): void;
}
