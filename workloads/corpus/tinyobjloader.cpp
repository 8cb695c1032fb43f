// Reads a mesh in the OBJ format, and cuts its faces into triangles.

#include "documents.h"

#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 10000, 4, 4, 1500);
  std::string text;
  for (int vertex = 0; vertex < 3 * scale.size; vertex++)
    text += (vertex % 3 ? " " : "\nv ") + make_decimal();
  for (int corner = 0; corner < 4 * scale.size; corner++)
    text += (corner % 4 ? " " : "\nf ") +
            std::to_string(1 + (corner / 4 + corner % 4) % scale.size);
  for (int round = 0; round < scale.rounds; round++) {
    tinyobj::ObjReader reader;
    require(reader.ParseFromString(text, ""));
    const std::vector<float> &vertices = reader.GetAttrib().vertices;
    mix_bytes(vertices.data(), vertices.size() * sizeof(float));
    for (tinyobj::index_t corner : reader.GetShapes()[0].mesh.indices)
      mix(corner.vertex_index);
  }
  return report();
}
