// draw_pair MANIFEST VERTEX.spv PIXEL.spv OUTPUT draws a square with a translated Latte pair, and saves 64x64 RGBA
// bytes.
//
// The attributes are a position, a colour and texture coordinates. Texture 0 is a chessboard, and the uniform registers
// and block 0 start with a matrix that has perspective.

#include <cstdio>
#include <cstring>

#include "host/drawing.h"
#include "support/files.h"

namespace lanewise::host {
namespace {

Words read_words(const char* path) {
  const std::string bytes = read_file(path);
  Words words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), std::span(words).size_bytes());
  return words;
}

std::vector<Binding> make_bindings(Session& session) {
  const Picture board(session, {.format = VK_FORMAT_R8G8B8A8_UNORM, .extent = {2, 2, 1}});
  board.write({0xffffffff, 0xff402080, 0xff402080, 0xffffffff});
  Floats registers = {0.7, 0.2, 0, 0.2, -0.2, 0.7, 0, 0.1, 0, 0, 1, 0, 0.1, 0.1, 0, 1};
  registers.resize(1024, 0.5);
  std::vector<Binding> bindings(81);
  bindings[0] = board.sampled({.magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR});
  bindings[64] = bindings[80] = {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                 .buffers = {session.make_buffer(bits_of(registers)).whole()}};
  return bindings;
}

void draw(std::span<char*> arguments) {
  Session session({arguments[1]});
  const Canvas canvas(session, {64, 64});
  Drawing drawing{read_words(arguments[2]), read_words(arguments[3]), make_bindings(session), 2, {{0, 48}}};
  drawing.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  for (uint32_t i = 0; i < 3; ++i) drawing.attributes.push_back({i, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 16 * i});
  Floats corners;
  for (const float y : {0.0F, 1.0F}) {
    for (const float x : {0.0F, 1.0F})
      corners.insert(corners.end(), {(2 * x) - 1, (2 * y) - 1, 0.5, 1, x, y, 1 - x, 1, 2 * x, 2 * y, 0, 1});
  }
  const Buffer vertices = session.make_buffer(bits_of(corners));
  const Pipeline pipeline = make_pipeline(session, canvas.shape, drawing);
  session.run(session.record([&](VkCommandBuffer commands) {
    const VkDeviceSize offset = 0;
    pipeline.bind(commands);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &offset);
    canvas.render(commands, [&] { vkCmdDraw(commands, 4, 1, 0, 0); });
  }));
  const Words pixels = canvas.pixels();
  write_files(std::array{
      OutputFile{arguments[4], {reinterpret_cast<const char*>(pixels.data()), std::span(pixels).size_bytes()}}});
}

}  // namespace
}  // namespace lanewise::host

int main(int count, char** arguments) {
  try {
    if (count == 5) lanewise::host::draw(std::span(arguments, count));
    return count == 5 ? 0 : 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
