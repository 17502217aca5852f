import type { Machine } from "./host.ts";

/** For a call to the host whose failure stops nothing. If it fails, this logs why and gives undefined. */
export async function attempt<T>(
  machine: Machine,
  what: string,
  call: () => T,
): Promise<Awaited<T> | undefined> {
  try {
    return await call();
  } catch (error) {
    machine.log?.(`could not ${what}: ${error}`);
    return undefined;
  }
}
