/** The half of the plugin that runs in the host's server. OpenCode 1 and Kilo call `server`, and OpenCode 2 `setup`. */

import { NAME } from "./names.ts";
import { server } from "./v1/server.ts";
import { setup } from "./v2/server.ts";

export default { id: NAME, server, setup };
