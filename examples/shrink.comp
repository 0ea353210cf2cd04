#version 450
// Resamples an image to the size of another.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D result;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(result);
  if (all(lessThan(texel, size))) imageStore(result, texel, textureLod(source, (texel + 0.5) / size, 0));
}
