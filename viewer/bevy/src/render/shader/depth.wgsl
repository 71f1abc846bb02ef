// The copy of the depth, for a camera without MSAA.
@group(0) @binding(1) var depth_copy: texture_depth_2d;
