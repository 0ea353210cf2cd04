#pragma once

#include "driver/client.h"
#include "host/drawing.h"

namespace lanewise::test {

// GLSL. In a vertex shader, `position` and `value` are the attributes; in a fragment shader, `result` is colour 0.
Words vertex_shader(const std::string& text);
Words fragment_shader(const std::string& text);

struct Vertex {
  std::array<float, 4> position;
  std::array<float, 4> value{};
};

// A canvas and a pipeline's state, which at first draws each vertex's value, interpolated.
class Easel {
 public:
  Easel(Client& client, host::Canvas::Shape shape);

  // In pixels.
  Vertex at(float x, float y, std::array<float, 4> value = {}, float depth = 0, float w = 1) const;
  // A triangle that covers the canvas.
  std::vector<Vertex> everywhere(std::array<float, 4> value = {}, float depth = 0) const;
  void add_colours();

  // Binds the vertices and a pipeline of the present state, and draws them all.
  using Draw = std::function<void(VkCommandBuffer)>;
  Draw draw(const std::vector<Vertex>& vertices, Draw instead = {});
  // Returns the words of the first attachment.
  Words render(const std::vector<Draw>& draws);
  Words render(const std::vector<Vertex>& vertices) { return render({draw(vertices)}); }

  host::Canvas canvas;
  host::Drawing state;

 private:
  Client& client_;
};

}  // namespace lanewise::test
