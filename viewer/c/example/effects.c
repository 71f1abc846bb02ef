#include "effects.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

// A batch's own textures take the first texture units, and the copies the next two.
enum { DEPTH_UNIT = EMBERLINE_VIEWER_TEXTURES_MAX, COLOR_UNIT };
enum { LAYOUT_COUNT = 2 };
// There are three wraps on each of two axes, two filters, and mipmaps or none.
enum { SAMPLERS_MAX = 3 * 3 * 2 * 2 };

// The texture and the program that have one id. A name of 0 is none.
typedef struct {
    GLuint texture;
    GLuint program;
    GLint frame_uniforms;
    GLint draw_uniforms;
    // The number of the frame whose uniforms the program holds.
    uint64_t frame_number;
} Slot;

typedef struct {
    EmberlineViewerBinding way;
    GLuint name;
} Sampler;

struct Effects {
    int width;
    int height;
    uint64_t frame_number;
    GLuint vertex_arrays[LAYOUT_COUNT];
    GLuint vertex_buffers[LAYOUT_COUNT];
    GLuint index_buffer;
    GLuint depth_copy;
    GLuint color_copy;
    Slot *slots;
    size_t slot_count;
    Sampler samplers[SAMPLERS_MAX];
    int sampler_count;
};

static void *or_exit(void *memory) {
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

// Each attribute is floats, and starts where the one before it ends.
static void describe_layout(Effects *effects, EmberlineViewerLayout layout, GLsizei stride, GLuint attribute_count) {
    static const GLint floats[] = {3, 2, 4, 4, 3, 4, 4, 4, 4, 4};
    glBindVertexArray(effects->vertex_arrays[layout]);
    glBindBuffer(GL_ARRAY_BUFFER, effects->vertex_buffers[layout]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, effects->index_buffer);
    size_t offset = 0;
    for (GLuint location = 0; location < attribute_count; location++) {
        glEnableVertexAttribArray(location);
        glVertexAttribPointer(location, floats[location], GL_FLOAT, GL_FALSE, stride, (const void *)offset);
        offset += floats[location] * sizeof(float);
    }
}

static GLuint create_copy(const Effects *effects, GLint internal_format, GLenum format, GLint filter) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, internal_format, effects->width, effects->height, 0, format, GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

Effects *effects_create(int width, int height) {
    Effects *effects = or_exit(calloc(1, sizeof *effects));
    effects->width = width;
    effects->height = height;
    glGenVertexArrays(LAYOUT_COUNT, effects->vertex_arrays);
    glGenBuffers(LAYOUT_COUNT, effects->vertex_buffers);
    glGenBuffers(1, &effects->index_buffer);
    describe_layout(effects, EMBERLINE_VIEWER_LAYOUT_PLAIN, sizeof(EmberlineViewerPlainVertex), 3);
    describe_layout(effects, EMBERLINE_VIEWER_LAYOUT_DETAILED, sizeof(EmberlineViewerDetailedVertex), 10);
    effects->depth_copy = create_copy(effects, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_NEAREST);
    effects->color_copy = create_copy(effects, GL_RGB8, GL_RGB, GL_LINEAR);
    return effects;
}

// Ids count from 1, so they index one list, which grows as it must.
static Slot *slot_of(Effects *effects, uint32_t id) {
    if (id >= effects->slot_count) {
        size_t count = 2 * (size_t)id;
        effects->slots = or_exit(realloc(effects->slots, count * sizeof(Slot)));
        memset(effects->slots + effects->slot_count, 0, (count - effects->slot_count) * sizeof(Slot));
        effects->slot_count = count;
    }
    return &effects->slots[id];
}

static void add_texture(Slot *slot, const EmberlineViewerChange *change) {
    glGenTextures(1, &slot->texture);
    glBindTexture(GL_TEXTURE_2D, slot->texture);
    for (uint32_t index = 0; index < change->level_count; index++) {
        EmberlineViewerLevel level = change->levels[index];
        glTexImage2D(GL_TEXTURE_2D, index, GL_RGBA8, level.width, level.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     level.texels);
    }
}

static void add_program(Slot *slot, const EmberlineViewerChange *change) {
    GLuint program = link_program(change->vertex_glsl, change->fragment_glsl);
    if (!program) {
        return;
    }
    slot->program = program;
    slot->frame_uniforms = glGetUniformLocation(program, "emberline_frame");
    slot->draw_uniforms = glGetUniformLocation(program, "emberline_draw");

    // OpenGL ignores the names that a program does not use.
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "emberline_depth"), DEPTH_UNIT);
    glUniform1i(glGetUniformLocation(program, "emberline_color"), COLOR_UNIT);
    for (int unit = 0; unit < EMBERLINE_VIEWER_TEXTURES_MAX; unit++) {
        char name[32];
        snprintf(name, sizeof name, "emberline_texture%d", unit);
        glUniform1i(glGetUniformLocation(program, name), unit);
    }
}

static void apply_change(Effects *effects, const EmberlineViewerChange *change) {
    Slot *slot = slot_of(effects, change->id);
    switch (change->kind) {
    case EMBERLINE_VIEWER_CHANGE_KIND_ADD_TEXTURE:
        add_texture(slot, change);
        break;
    case EMBERLINE_VIEWER_CHANGE_KIND_REMOVE_TEXTURE:
        glDeleteTextures(1, &slot->texture);
        slot->texture = 0;
        break;
    case EMBERLINE_VIEWER_CHANGE_KIND_ADD_PROGRAM:
        add_program(slot, change);
        break;
    case EMBERLINE_VIEWER_CHANGE_KIND_REMOVE_PROGRAM:
        glDeleteProgram(slot->program);
        slot->program = 0;
        break;
    }
}

static void upload(Effects *effects, const EmberlineViewerFrame *frame) {
    glBindBuffer(GL_ARRAY_BUFFER, effects->vertex_buffers[EMBERLINE_VIEWER_LAYOUT_PLAIN]);
    glBufferData(GL_ARRAY_BUFFER, frame->plain_vertex_count * sizeof *frame->plain_vertices, frame->plain_vertices,
                 GL_STREAM_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, effects->vertex_buffers[EMBERLINE_VIEWER_LAYOUT_DETAILED]);
    glBufferData(GL_ARRAY_BUFFER, frame->detailed_vertex_count * sizeof *frame->detailed_vertices,
                 frame->detailed_vertices, GL_STREAM_DRAW);
    // Both vertex arrays have the one index buffer.
    glBindVertexArray(effects->vertex_arrays[EMBERLINE_VIEWER_LAYOUT_PLAIN]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, frame->index_count * sizeof *frame->indices, frame->indices, GL_STREAM_DRAW);
}

static GLuint sampler_for(Effects *effects, const EmberlineViewerBinding *way) {
    for (int index = 0; index < effects->sampler_count; index++) {
        const EmberlineViewerBinding *known = &effects->samplers[index].way;
        bool wraps_alike = known->wrap[0] == way->wrap[0] && known->wrap[1] == way->wrap[1];
        if (wraps_alike && known->is_nearest == way->is_nearest && known->has_mipmaps == way->has_mipmaps) {
            return effects->samplers[index].name;
        }
    }
    GLint filter = way->is_nearest ? GL_NEAREST : GL_LINEAR;
    GLint mipmap_filter = way->is_nearest ? GL_NEAREST_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_LINEAR;
    GLuint name;
    glGenSamplers(1, &name);
    glSamplerParameteri(name, GL_TEXTURE_WRAP_S, way->wrap[0]);
    glSamplerParameteri(name, GL_TEXTURE_WRAP_T, way->wrap[1]);
    glSamplerParameteri(name, GL_TEXTURE_MAG_FILTER, filter);
    glSamplerParameteri(name, GL_TEXTURE_MIN_FILTER, way->has_mipmaps ? mipmap_filter : filter);
    effects->samplers[effects->sampler_count++] = (Sampler){*way, name};
    return name;
}

static void bind_texture(GLuint unit, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
}

// A depth texture takes the framebuffer's depth, and any other its colour.
static void copy_framebuffer(const Effects *effects, GLuint unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, effects->width, effects->height);
}

static void set_state(const EmberlineViewerBatch *batch) {
    if (batch->is_blended) {
        glEnable(GL_BLEND);
        glBlendFuncSeparate(batch->color.source, batch->color.destination, batch->alpha.source,
                            batch->alpha.destination);
        glBlendEquationSeparate(batch->color.operation, batch->alpha.operation);
    } else {
        glDisable(GL_BLEND);
    }
    glDepthFunc(batch->depth_test ? GL_LEQUAL : GL_ALWAYS);
    glDepthMask(batch->depth_write);
    // Nearer is less in this depth buffer.
    glPolygonOffset(-batch->slope_bias, 0);
}

static void draw_batch(Effects *effects, const EmberlineViewerFrame *frame, const EmberlineViewerBatch *batch) {
    if (batch->copies_depth) {
        copy_framebuffer(effects, DEPTH_UNIT);
    }
    if (batch->copies_color) {
        copy_framebuffer(effects, COLOR_UNIT);
    }
    Slot *slot = &effects->slots[batch->program];
    if (!slot->program) {
        return;
    }
    glUseProgram(slot->program);
    if (slot->frame_number != effects->frame_number) {
        slot->frame_number = effects->frame_number;
        glUniform4fv(slot->frame_uniforms, frame->uniform_vectors, frame->uniforms);
    }
    glUniform4fv(slot->draw_uniforms, batch->uniform_vectors, batch->uniforms);
    for (uint32_t unit = 0; unit < batch->texture_count; unit++) {
        bind_texture(unit, effects->slots[batch->textures[unit].texture].texture);
        glBindSampler(unit, sampler_for(effects, &batch->textures[unit]));
    }
    set_state(batch);
    glBindVertexArray(effects->vertex_arrays[batch->layout]);
    size_t first_byte = batch->first_index * sizeof *frame->indices;
    glDrawElements(GL_TRIANGLES, batch->index_count, GL_UNSIGNED_INT, (const void *)first_byte);
}

void effects_draw(Effects *effects, const EmberlineViewerFrame *frame) {
    effects->frame_number++;
    for (uint32_t index = 0; index < frame->change_count; index++) {
        apply_change(effects, &frame->changes[index]);
    }
    upload(effects, frame);
    bind_texture(DEPTH_UNIT, effects->depth_copy);
    bind_texture(COLOR_UNIT, effects->color_copy);

    glDisable(GL_CULL_FACE);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_POLYGON_OFFSET_FILL);
    for (uint32_t index = 0; index < frame->batch_count; index++) {
        draw_batch(effects, frame, &frame->batches[index]);
    }

    // The rest of the engine expects OpenGL's defaults. Without the mask, its next clear would leave depth as it is.
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_BLEND);
    glDepthFunc(GL_LESS);
    glDepthMask(GL_TRUE);
    for (GLuint unit = 0; unit < EMBERLINE_VIEWER_TEXTURES_MAX; unit++) {
        glBindSampler(unit, 0);
    }
    glActiveTexture(GL_TEXTURE0);
}

void effects_destroy(Effects *effects) {
    for (size_t id = 0; id < effects->slot_count; id++) {
        glDeleteTextures(1, &effects->slots[id].texture);
        glDeleteProgram(effects->slots[id].program);
    }
    for (int index = 0; index < effects->sampler_count; index++) {
        glDeleteSamplers(1, &effects->samplers[index].name);
    }
    glDeleteTextures(1, &effects->depth_copy);
    glDeleteTextures(1, &effects->color_copy);
    glDeleteBuffers(1, &effects->index_buffer);
    glDeleteBuffers(LAYOUT_COUNT, effects->vertex_buffers);
    glDeleteVertexArrays(LAYOUT_COUNT, effects->vertex_arrays);
    free(effects->slots);
    free(effects);
}
