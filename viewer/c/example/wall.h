// The game's own scene: one wall, which hides the effects that are behind it.
#ifndef WALL_H
#define WALL_H

#include <SDL_opengl.h>
#include <emberline_viewer.h>

typedef struct {
    GLuint program;
    GLuint vertex_array;
} Wall;

// Compiles the wall's shaders, which are files beside the executable. If that fails it says why, and returns false.
bool wall_create(Wall *wall);

// Clears the framebuffer, and draws the wall for a shot's camera.
void wall_draw(const Wall *wall, const EmberlineViewerShot *shot);

void wall_destroy(Wall *wall);

#endif
