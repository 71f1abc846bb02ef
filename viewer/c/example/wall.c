#include "wall.h"

#include <SDL.h>
#include <stdio.h>

#include "program.h"

enum { PATH_BYTES = 4096 };

static char *read_shader(const char *name) {
    char *folder = SDL_GetBasePath();
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "%s%s", folder ? folder : "", name);
    SDL_free(folder);

    char *text = SDL_LoadFile(path, NULL);
    if (!text) {
        fprintf(stderr, "%s\n", SDL_GetError());
    }
    return text;
}

bool wall_create(Wall *wall) {
    char *vertex = read_shader("wall.vert");
    char *fragment = read_shader("wall.frag");
    wall->program = vertex && fragment ? link_program(vertex, fragment) : 0;
    SDL_free(vertex);
    SDL_free(fragment);
    // The shader has the corners, so the array has no buffers.
    glGenVertexArrays(1, &wall->vertex_array);
    return wall->program != 0;
}

void wall_draw(const Wall *wall, const EmberlineViewerShot *shot) {
    glClearColor(48 / 255.0f, 64 / 255.0f, 88 / 255.0f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);

    const double *eye = shot->camera.position;
    glUseProgram(wall->program);
    glUniform3f(glGetUniformLocation(wall->program, "eye"), eye[0], eye[1], eye[2]);
    glUniformMatrix4fv(glGetUniformLocation(wall->program, "view_projection"), 1, GL_FALSE, shot->view_projection);
    glBindVertexArray(wall->vertex_array);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void wall_destroy(Wall *wall) {
    glDeleteVertexArrays(1, &wall->vertex_array);
    glDeleteProgram(wall->program);
}
