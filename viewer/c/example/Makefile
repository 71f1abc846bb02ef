# Builds the example on Linux, in the package's folder. It needs SDL2 and OpenGL: on Debian, libsdl2-dev.
PACKAGE ?= ..
CFLAGS ?= -O2 -Wall -Wextra -Werror

viewer-example: main.c effects.c effects.h program.c program.h wall.c wall.h
	$(CC) -std=c11 $(CFLAGS) -DGL_GLEXT_PROTOTYPES -I$(PACKAGE)/include $(filter %.c,$^) -o $@ \
		$(PACKAGE)/lib/libemberline_viewer.a $$(cat $(PACKAGE)/lib/viewer-link-flags.txt) \
		$$(sdl2-config --cflags --libs) -lGL
