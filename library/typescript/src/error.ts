/** `erase` or `expire` could not do its work. The message gives the cause. */
export class BatonError extends Error {
  override name = "BatonError";
}
