import { handOff } from "./hand-off.mjs";

export default {
  async test() {
    console.log(await handOff("chat"));
  },
};
