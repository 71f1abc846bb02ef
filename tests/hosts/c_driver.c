// Runs viewers through the C interface with no graphics, one command from standard input at a time. Each command is
// answered with one line of JSON. It links the sender's library too, as a listen server would.
#define _GNU_SOURCE
#include <dirent.h>
#include <emberline.h>
#include <emberline_viewer.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 4096, FRAME_MICROSECONDS = 10000 };

static EmberlineViewer *viewer;

// The camera is 16 m from the origin, and looks at it.
static const EmberlineViewerShot USUAL_SHOT = {
    .camera.position = {0, 0, 16},
    .fov_y = 0.8f,
    .aspect = 2,
    .near_metres = 0.1f,
    .has_depth_copy = true,
    .has_color_copy = true,
};

static void print_result(EmberlineViewerResult result) {
    printf("{\"result\": %d, \"error\": \"", result);
    for (const char *letter = result ? emberline_viewer_last_error() : ""; *letter; letter++) {
        putchar(*letter == '"' ? '\'' : *letter);
    }
    puts("\"}");
}

static int count_changes(const EmberlineViewerFrame *frame, EmberlineViewerChangeKind kind) {
    int count = 0;
    for (uint32_t index = 0; index < frame->change_count; index++) {
        count += frame->changes[index].kind == kind;
    }
    return count;
}

static void print_lists(const EmberlineViewerFrame *frame) {
    printf("\"blends\": [");
    for (uint32_t index = 0; index < frame->batch_count; index++) {
        printf("%s%d", index ? ", " : "", frame->batches[index].blend);
    }
    printf("], \"cues\": [");
    for (uint32_t index = 0; index < frame->cue_count; index++) {
        printf("%s\"%s\"", index ? ", " : "", frame->cues[index].name);
    }
    printf("], \"sounds\": [");
    for (uint32_t index = 0; index < frame->sound_count; index++) {
        printf("%s[%d, %u]", index ? ", " : "", frame->sounds[index].kind, frame->sounds[index].file_bytes);
    }
    printf("], \"notices\": [");
    for (uint32_t index = 0; index < frame->notice_count; index++) {
        printf("%s\"%s\"", index ? ", " : "", frame->notices[index].name);
    }
    printf("]");
}

static void print_frame(const EmberlineViewerShot *shot) {
    usleep(FRAME_MICROSECONDS);
    EmberlineViewerFrame frame;
    EmberlineViewerResult result = emberline_viewer_frame(viewer, shot, &frame);
    if (result != EMBERLINE_VIEWER_RESULT_OK) {
        print_result(result);
        return;
    }
    double mean_x = 0;
    for (uint32_t index = 0; index < frame.plain_vertex_count; index++) {
        mean_x += frame.plain_vertices[index].position[0] / frame.plain_vertex_count;
    }
    printf("{\"is_ready\": %d, \"has_trouble\": %d, \"lights\": %u, \"mean_x\": %f, ", frame.is_ready,
           frame.trouble != NULL, frame.light_count, mean_x);
    printf("\"new_textures\": %d, ", count_changes(&frame, EMBERLINE_VIEWER_CHANGE_KIND_ADD_TEXTURE));
    printf("\"new_programs\": %d, ", count_changes(&frame, EMBERLINE_VIEWER_CHANGE_KIND_ADD_PROGRAM));
    print_lists(&frame);
    puts("}");
}

// Draws a frame with the usual shot, but for the one thing that `change` names.
static void print_changed_frame(const char *change) {
    EmberlineViewerShot shot = USUAL_SHOT;
    if (!strcmp(change, "no-color-copy")) {
        shot.has_color_copy = false;
    } else if (!strcmp(change, "fov_y")) {
        shot.fov_y = 45;
    } else if (!strcmp(change, "near_metres")) {
        shot.near_metres = 0;
    } else if (!strcmp(change, "output")) {
        shot.output = 3;
    } else if (!strcmp(change, "position")) {
        shot.camera.position[0] = NAN;
    }
    print_frame(strcmp(change, "shot") ? &shot : NULL);
}

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

static void print_usage(void) {
    int threads = count_entries("/proc/self/task");
    int descriptors = count_entries("/proc/self/fd");
    struct mallinfo2 heap = mallinfo2();
    printf("{\"threads\": %d, \"descriptors\": %d, \"heap_bytes\": %zu}\n", threads, descriptors,
           heap.uordblks + heap.hblkhd);
}

static void spawn_as_server(const char *url, const char *effect) {
    EmberlineClient *client;
    emberline_start(url, "driver", 0, &client);
    emberline_spawn(client, &(EmberlineSpawn){.effect = effect}, NULL);
    printf("{\"result\": %d}\n", emberline_flush(client, 30000));
    emberline_close(client);
}

static void obey(const char *command, const char *first, const char *second) {
    EmberlineViewerPose pose = {.position = {atof(second), 0, 0}};
    if (!strcmp(command, "connect")) {
        print_result(emberline_viewer_connect(first, &(EmberlineViewerOptions){.has_speakers = true}, &viewer));
    } else if (!strcmp(command, "close")) {
        emberline_viewer_close(viewer);
        viewer = NULL;
        puts("{}");
    } else if (!strcmp(command, "frame")) {
        print_changed_frame(first);
    } else if (!strcmp(command, "forget")) {
        print_result(emberline_viewer_forget_resources(viewer));
    } else if (!strcmp(command, "layers")) {
        print_result(emberline_viewer_set_view(viewer, atoi(first), 0));
    } else if (!strcmp(command, "pose")) {
        print_result(emberline_viewer_set_owner_pose(viewer, atoi(first), *second ? &pose : NULL));
    } else if (!strcmp(command, "play")) {
        print_result(emberline_viewer_play(viewer, &(EmberlineViewerPlay){.effect = first, .key = 1, .pose = pose}));
    } else if (!strcmp(command, "move")) {
        print_result(emberline_viewer_move_play(viewer, atoi(first), &pose));
    } else if (!strcmp(command, "spawn")) {
        spawn_as_server(first, second);
    } else if (!strcmp(command, "usage")) {
        print_usage();
    } else {
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    char line[LINE_BYTES];
    while (fgets(line, sizeof line, stdin)) {
        char words[3][LINE_BYTES] = {"", "", ""};
        sscanf(line, "%s %s %s", words[0], words[1], words[2]);
        obey(words[0], words[1], words[2]);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
