/** Checks what the application passes, so that a mistake is thrown at the call that made it. */

export const MAX_TOKENS = 2 ** 32 - 1;
const MIN_WINDOW_TOKENS = 1_000;
const MAX_RETAINED_DAYS = 36_500;
const STORE_CALLS = ["read", "write", "create", "list", "remove"];
// The guest reads the time, but is not loaded until the first request.
const UNIT = "s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?";
const SPAN = `(\\d+(?:\\.\\d+)?) ?(${UNIT}) ?`;
const SECONDS_IN: Record<string, number> = { s: 1, m: 60, h: 3_600, d: 86_400, w: 604_800 };

export function mistake(name: string, wanted: string, value: unknown): TypeError {
  return new TypeError(`${name} must be ${wanted}, not ${shown(value)}`);
}

function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** An option that is misspelt would otherwise be dropped in silence. */
export function checkOptions(options: unknown, known: string[]): void {
  if (typeof options !== "object" || options === null) throw mistake("the options", "an object", options);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) throw new TypeError(`there is no option ${unknown}, only ${known.join(", ")}`);
}

export function checkNumber(name: string, value: unknown, lowest: number, highest: number): void {
  if (typeof value !== "number" || !Number.isInteger(value)) throw mistake(name, "a whole number", value);
  if (value < lowest || value > highest) {
    throw new RangeError(`${name} must be from ${lowest} to ${highest}, not ${value}`);
  }
}

export function checkWindow(window: unknown): asserts window is number {
  if (window === undefined)
    throw new TypeError("window is missing: give the model's context window, in tokens");
  checkNumber("window, in tokens,", window, MIN_WINDOW_TOKENS, MAX_TOKENS);
}

export function checkRetain(retain: unknown): void {
  if (retain !== "forever") checkNumber('retain, unless it is "forever",', retain, 1, MAX_RETAINED_DAYS);
}

/** The option as the guest takes it. */
export function idleText(idle: unknown): string | undefined {
  if (typeof idle === "boolean") return idle ? "on" : "off";
  if (idle === undefined) return undefined;
  if (typeof idle === "string" && (/^(on|off)$/i.test(idle) || seconds(idle.toLowerCase()) >= 1)) return idle;
  const isBare = typeof idle === "number" || (typeof idle === "string" && /^[\d.]+$/.test(idle));
  const wanted = '"off", "on", or a time of a second or more, such as "90m"';
  throw mistake(isBare ? "idle has no unit: it" : "idle", wanted, idle);
}

/** Of a time such as "1h 30m". Zero for any other text. */
function seconds(time: string): number {
  if (!new RegExp(`^(${SPAN})+$`).test(time)) return 0;
  let sum = 0;
  for (const [, number, unit = ""] of time.matchAll(new RegExp(SPAN, "g"))) {
    sum += Number(number) * (SECONDS_IN[unit.charAt(0)] ?? 0);
  }
  return sum;
}

export function checkText(name: string, value: unknown): void {
  if (typeof value !== "string" || !value) throw mistake(name, "a string that is not empty", value);
  // All lone surrogates reach the guest as one character, which would join two users' names.
  if (/\p{Surrogate}/u.test(value)) throw mistake(name, "valid Unicode", value);
}

export function checkStore(store: unknown): void {
  if (!STORE_CALLS.every((call) => typeof Object(store)[call] === "function")) {
    throw mistake("store", `a FolderStore, or another object with ${STORE_CALLS.join(", ")}`, store);
  }
}
