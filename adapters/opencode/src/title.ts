/** What a session is called until the host has named it, in either version. */
const PLACEHOLDER = /^New session - \d{4}-/;

export function realTitle(title: string | undefined): string | undefined {
  return PLACEHOLDER.test(title ?? "") ? undefined : title;
}
