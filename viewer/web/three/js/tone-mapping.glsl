// This goes before each fragment shader, which calls EMBERLINE_TONE_MAP if it is defined.
#ifdef EMBERLINE_TONE_MAP
precision highp float;
#include <tonemapping_pars_fragment>
// The chunk's macro would clash with a function of the same name.
#undef saturate
#endif
