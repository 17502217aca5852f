import { handOff } from "./hand-off.mjs";

// A bundle in CommonJS has no top-level await.
handOff(process.argv[2]).then(console.log);
