// Compiles GLSL.
#ifndef PROGRAM_H
#define PROGRAM_H

#include <SDL_opengl.h>

// Links a program of two stages that have no #version line. If that fails it says why, and returns 0.
GLuint link_program(const char *vertex, const char *fragment);

#endif
