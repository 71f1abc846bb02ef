// Draws Emberline's frames with OpenGL 3.3. This is the part of the example that an engine would adapt.
#ifndef EFFECTS_H
#define EFFECTS_H

#include <emberline_viewer.h>

typedef struct Effects Effects;

// Makes the buffers for a framebuffer of this size, with one sample a pixel. It needs a current context.
Effects *effects_create(int width, int height);

// Applies a frame's changes, and draws it over what the framebuffer holds.
void effects_draw(Effects *effects, const EmberlineViewerFrame *frame);

void effects_destroy(Effects *effects);

#endif
