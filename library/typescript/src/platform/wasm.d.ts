declare module "*/bindings/baton.core.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "*./baton.core.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}
