out vec4 color;

void main() {
    color = vec4(112, 96, 80, 255) / 255.0;
}
