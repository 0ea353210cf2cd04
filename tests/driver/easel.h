// Lets the driver's tests draw a few vertices and read the picture back.
#pragma once

#include "driver/client.h"
#include "host/drawing.h"

namespace lanewise::test {

// These compile GLSL. In a vertex shader, `position` and `value` are the attributes; in a fragment shader, `result` is
// colour 0.
Words vertex_shader(const std::string& text);
Words fragment_shader(const std::string& text);

struct Vertex {
  std::array<float, 4> position;
  std::array<float, 4> value{};
};

// An easel holds a canvas and the state of a pipeline to draw on it. Until a test changes the shaders, a pixel's colour
// is the interpolated `value` of the vertices.
class Easel {
 public:
  Easel(Client& client, host::Canvas::Shape shape);

  // Returns a vertex at a position that is given in pixels.
  Vertex at(float x, float y, std::array<float, 4> value = {}, float depth = 0, float w = 1) const;
  // Returns a triangle that covers the canvas.
  std::vector<Vertex> everywhere(std::array<float, 4> value = {}, float depth = 0) const;
  // Turns on blending, so that each colour is added to the canvas's.
  void add_colours();

  // The commands that `draw` returns bind the vertices and a pipeline of the present state. They then draw all the
  // vertices, unless `instead` gives other commands.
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
