/** What the providers' clients put in an error, or in a stream's report of one. */
interface ErrorFields {
  message?: unknown;
  code?: unknown;
  status?: unknown;
  statusCode?: unknown;
  error?: ErrorFields | null;
}

/** A provider's error as the guest reads it. The guest decides whether it is an overflow. */
export function describeRefusal(error: unknown): { refusal: string; status?: number } {
  if (typeof error !== "object" || error === null) return { refusal: String(error) };
  const { message, code, status, statusCode, error: inner }: ErrorFields = error;
  const texts = [message, code, inner?.message, inner?.code].filter((text) => typeof text === "string");
  return { refusal: texts.join("\n"), status: [status, statusCode].find(isHttpStatus) };
}

function isHttpStatus(value: unknown): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 100 && value < 600;
}
