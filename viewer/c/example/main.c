// Draws a stage's effects behind a wall, with SDL2 and OpenGL 3.3.
//
// Usage: viewer-example URL [SCREENSHOT.bmp]
// With a second argument it saves its first whole frame, and ends.

#include <SDL.h>
#include <emberline_viewer.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "effects.h"
#include "wall.h"

enum { WINDOW_WIDTH = 960, WINDOW_HEIGHT = 540 };
static const float RADIANS_PER_DEGREE = 3.14159265f / 180;

// A camera 16 m from a point 1 m above the origin, which looks along -Z and a little down.
static EmberlineViewerShot make_shot(float aspect) {
    const float distance = 16;
    const float pitch = 17 * RADIANS_PER_DEGREE;
    const float fov_y = 45 * RADIANS_PER_DEGREE;
    const float nearest = 0.1f;
    const float furthest = 200;

    const float focal = 1 / tanf(fov_y / 2);
    const float depth_scale = (nearest + furthest) / (nearest - furthest);
    const float depth_offset = 2 * nearest * furthest / (nearest - furthest);
    return (EmberlineViewerShot){
        .camera.position = {0, 1 + distance * sinf(pitch), distance * cosf(pitch)},
        .camera.rotation = {-sinf(pitch / 2), 0, 0, cosf(pitch / 2)},
        .fov_y = fov_y,
        .aspect = aspect,
        .near_metres = nearest,
        .far_metres = furthest,
        // Each line is a column of the projection times the view's rotation. The wall is drawn with it too.
        .view_projection = {
            focal / aspect, 0, 0, 0,
            0, focal * cosf(pitch), depth_scale * sinf(pitch), -sinf(pitch),
            0, -focal * sinf(pitch), depth_scale * cosf(pitch), -cosf(pitch),
            0, 0, depth_offset, 0,
        },
        .has_depth_copy = true,
        .has_color_copy = true,
    };
}

static bool save_screenshot(const char *path, int width, int height) {
    SDL_Surface *picture = SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_RGB24);
    // OpenGL's rows count upwards.
    for (int row = 0; picture && row < height; row++) {
        char *pixels = (char *)picture->pixels + row * picture->pitch;
        glReadPixels(0, height - 1 - row, width, 1, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    }
    bool is_saved = picture && SDL_SaveBMP(picture, path) == 0;
    if (!is_saved) {
        fprintf(stderr, "cannot save the screenshot: %s\n", SDL_GetError());
    }
    SDL_FreeSurface(picture);
    return is_saved;
}

static bool wants_to_quit(void) {
    SDL_Event event;
    while (SDL_PollEvent(&event)) {
        if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) {
            return true;
        }
    }
    return false;
}

static void show_news(SDL_Window *window, const EmberlineViewerFrame *frame) {
    SDL_SetWindowTitle(window, frame->trouble ? frame->trouble : "Emberline");
    for (uint32_t index = 0; index < frame->notice_count; index++) {
        fprintf(stderr, "%s\n", frame->notices[index].message);
    }
}

// Draws frames until the window is closed, or the screenshot is saved. Returns whether all went well.
static bool play(SDL_Window *window, EmberlineViewer *viewer, const char *screenshot) {
    int width, height;
    SDL_GL_GetDrawableSize(window, &width, &height);
    const EmberlineViewerShot shot = make_shot((float)width / height);
    Effects *effects = effects_create(width, height);
    Wall wall;
    bool is_well = wall_create(&wall);

    while (is_well && !wants_to_quit()) {
        EmberlineViewerFrame frame;
        if (emberline_viewer_frame(viewer, &shot, &frame) != EMBERLINE_VIEWER_RESULT_OK) {
            fprintf(stderr, "%s\n", emberline_viewer_last_error());
            is_well = false;
            break;
        }
        show_news(window, &frame);
        wall_draw(&wall, &shot);
        effects_draw(effects, &frame);
        if (screenshot && frame.is_ready) {
            is_well = save_screenshot(screenshot, width, height);
            break;
        }
        SDL_GL_SwapWindow(window);
    }
    wall_destroy(&wall);
    effects_destroy(effects);
    return is_well;
}

static bool play_in_window(EmberlineViewer *viewer, const char *screenshot) {
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
        SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
        // A screenshot is of half the size.
        int divisor = screenshot ? 2 : 1;
        window = SDL_CreateWindow("Emberline", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, WINDOW_WIDTH / divisor,
                                  WINDOW_HEIGHT / divisor, SDL_WINDOW_OPENGL);
    }
    SDL_GLContext context = window ? SDL_GL_CreateContext(window) : NULL;
    bool is_well = false;
    if (context) {
        SDL_GL_SetSwapInterval(1);
        is_well = play(window, viewer, screenshot);
        SDL_GL_DeleteContext(context);
    } else {
        fprintf(stderr, "cannot open a window with OpenGL 3.3: %s\n", SDL_GetError());
    }
    SDL_DestroyWindow(window);
    SDL_Quit();
    return is_well;
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        fputs("usage: viewer-example URL [SCREENSHOT.bmp]\n", stderr);
        return EXIT_FAILURE;
    }
    EmberlineViewer *viewer;
    if (emberline_viewer_connect(argv[1], NULL, &viewer) != EMBERLINE_VIEWER_RESULT_OK) {
        fprintf(stderr, "%s\n", emberline_viewer_last_error());
        return EXIT_FAILURE;
    }
    bool is_well = play_in_window(viewer, argv[2]);
    emberline_viewer_close(viewer);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
