/** The half of the plugin that runs in the terminal. OpenCode 1 and Kilo call `tui`, and OpenCode 2 `setup`. */

import { NAME } from "./names.ts";
import { tui } from "./v1/tui.ts";
import { setup } from "./v2/tui.ts";

export default { id: NAME, tui, setup };
