// The material of one of the viewer's programs. All of the program's draws share it, and each sets it up in turn.

import {
  ACESFilmicToneMapping,
  AddEquation,
  AgXToneMapping,
  CineonToneMapping,
  CustomBlending,
  CustomToneMapping,
  DoubleSide,
  DstColorFactor,
  GLSL3,
  LinearToneMapping,
  NeutralToneMapping,
  NoBlending,
  NoToneMapping,
  OneFactor,
  OneMinusSrcAlphaFactor,
  OneMinusSrcColorFactor,
  RawShaderMaterial,
  ReinhardToneMapping,
  ReverseSubtractEquation,
  SrcAlphaFactor,
  SrcColorFactor,
  ZeroFactor,
} from "three";

import toneMappingSource from "./tone-mapping.glsl";

export const FLOATS_PER_VECTOR = 4;

/** @type {Record<number, import("three").BlendingEquation>} three.js's name for each of WebGL's blend equations. */
const EQUATIONS = { 0x8006: AddEquation, 0x800b: ReverseSubtractEquation };
/** @type {Record<number, import("three").BlendingDstFactor>} three.js's name for each of WebGL's blend factors. */
const FACTORS = {
  0: ZeroFactor,
  1: OneFactor,
  0x300: SrcColorFactor,
  0x301: OneMinusSrcColorFactor,
  0x302: SrcAlphaFactor,
  0x303: OneMinusSrcAlphaFactor,
  0x306: DstColorFactor,
};
/** @type {Record<number, string>} The function in three.js's own shader chunk for each tone mapping. */
const TONE_MAPPING_FUNCTIONS = {
  [LinearToneMapping]: "LinearToneMapping",
  [ReinhardToneMapping]: "ReinhardToneMapping",
  [CineonToneMapping]: "CineonToneMapping",
  [ACESFilmicToneMapping]: "ACESFilmicToneMapping",
  [AgXToneMapping]: "AgXToneMapping",
  [NeutralToneMapping]: "NeutralToneMapping",
  [CustomToneMapping]: "CustomToneMapping",
};

export class ProgramMaterial extends RawShaderMaterial {
  /** @type {import("three").IUniform[]} The uniform of each of its textures, by slot. */
  #textureUniforms = [];
  /** @type {import("three").ToneMapping} */
  #toneMapping = NoToneMapping;

  /**
   * @param {string} vertexShader
   * @param {string} fragmentShader
   * @param {number} textureCount
   * @param {number} drawVectors
   */
  constructor(vertexShader, fragmentShader, textureCount, drawVectors) {
    super({
      name: "emberline",
      glslVersion: GLSL3,
      vertexShader,
      fragmentShader: toneMappingSource + fragmentShader,
      // Even an opaque draw has its place among the others, which only the list of transparent objects keeps.
      transparent: true,
      // The shaders cull faces themselves.
      side: DoubleSide,
      forceSinglePass: true,
      uniforms: {
        emberline_frame: { value: null },
        emberline_draw: { value: new Float32Array(drawVectors * FLOATS_PER_VECTOR) },
        emberline_depth: { value: null },
        emberline_color: { value: null },
        toneMappingExposure: { value: 1 },
      },
    });
    for (let slot = 0; slot < textureCount; slot++) {
      this.#textureUniforms[slot] = { value: null };
      this.uniforms[`emberline_texture${slot}`] = this.#textureUniforms[slot];
    }
  }

  /**
   * Takes the uniforms and the textures of one draw out of those of the whole frame.
   * @param {Float32Array} drawUniforms
   * @param {number} firstVector
   * @param {import("three").Texture[]} textures
   * @param {number} firstTexture
   */
  setInputs(drawUniforms, firstVector, textures, firstTexture) {
    const own = this.uniforms.emberline_draw.value;
    const start = firstVector * FLOATS_PER_VECTOR;
    own.set(drawUniforms.subarray(start, start + own.length));
    this.#textureUniforms.forEach((uniform, slot) => {
      uniform.value = textures[firstTexture + slot];
    });
  }

  /** @param {number[]} enums WebGL's equation and two factors for colour and then for alpha, or none for no blending. */
  setBlend(enums) {
    this.blending = enums.length === 0 ? NoBlending : CustomBlending;
    if (this.blending === NoBlending) return;
    this.blendEquation = EQUATIONS[enums[0]];
    this.blendSrc = FACTORS[enums[1]];
    this.blendDst = FACTORS[enums[2]];
    this.blendEquationAlpha = EQUATIONS[enums[3]];
    this.blendSrcAlpha = FACTORS[enums[4]];
    this.blendDstAlpha = FACTORS[enums[5]];
  }

  /**
   * three.js tone-maps no raw shader, so this does it with three.js's own functions.
   * @param {import("three").ToneMapping} toneMapping
   * @param {number} exposure
   */
  setToneMapping(toneMapping, exposure) {
    this.uniforms.toneMappingExposure.value = exposure;
    if (toneMapping === this.#toneMapping) return;
    this.#toneMapping = toneMapping;
    const name = TONE_MAPPING_FUNCTIONS[toneMapping];
    this.defines = name === undefined ? {} : { EMBERLINE_TONE_MAP: name };
    this.needsUpdate = true;
  }
}
