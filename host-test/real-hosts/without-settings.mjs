// Loads Baton into pi without `getSettings`, as versions before 0.99 do.

import baton from "./index.js";

export default function withoutSettings({ getSettings: _, ...api }) {
  return baton(api);
}
