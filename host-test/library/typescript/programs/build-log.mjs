/** Some 15 tokens to a line. A brief quotes only a few lines, so most can be had only by recall. */
export function buildLog(name, lines) {
  return Array.from(
    { length: lines },
    (_, line) => `Filed as ${name}-${line}: compiled with nothing to report.`,
  ).join("\n");
}
