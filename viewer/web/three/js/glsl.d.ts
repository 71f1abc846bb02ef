// The bundler makes a string of a shader's file.
declare module "*.glsl" {
  const source: string;
  export default source;
}
