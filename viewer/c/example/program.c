#include "program.h"

#include <stdio.h>

enum { LOG_BYTES = 4096 };

static void attach_stage(GLuint program, GLenum stage, const char *text) {
    const char *parts[] = {"#version 330 core\n", text};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, parts, NULL);
    glCompileShader(shader);

    GLint is_compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char log[LOG_BYTES];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fprintf(stderr, "a shader does not compile: %s\n", log);
    }
    glAttachShader(program, shader);
    // It is freed with its program.
    glDeleteShader(shader);
}

GLuint link_program(const char *vertex, const char *fragment) {
    GLuint program = glCreateProgram();
    attach_stage(program, GL_VERTEX_SHADER, vertex);
    attach_stage(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);

    GLint is_linked;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[LOG_BYTES];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        fprintf(stderr, "a program does not link: %s\n", log);
        glDeleteProgram(program);
        return 0;
    }
    return program;
}
