// Counts what a page holds, by watching the browser's own interfaces.

const GL_KINDS = ["Buffer", "Framebuffer", "Program", "Renderbuffer", "Texture", "VertexArray"];

const glObjects = new Set();
let wasmMemory;
let soundsStarted = 0;

/** Has `watch` called with the result and the first argument of each call of a method. */
function spy(owner, name, watch) {
  const original = owner[name];
  owner[name] = function (...parameters) {
    const result = original.apply(this, parameters);
    watch(result, parameters[0]);
    return result;
  };
}

for (const kind of GL_KINDS) {
  spy(WebGL2RenderingContext.prototype, `create${kind}`, (object) => glObjects.add(object));
  spy(WebGL2RenderingContext.prototype, `delete${kind}`, (_, object) => glObjects.delete(object));
}
spy(WebAssembly, "instantiateStreaming", async (loading) => {
  const { instance } = await loading;
  wasmMemory = instance.exports.memory;
});
spy(AudioBufferSourceNode.prototype, "start", () => (soundsStarted += 1));

export function census() {
  return { glObjects: glObjects.size, wasmBytes: wasmMemory?.buffer.byteLength, soundsStarted };
}
