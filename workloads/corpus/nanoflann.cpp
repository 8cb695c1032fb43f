// Builds k-d trees of points, and finds the neighbours of each.

#include "inputs.h"

#include <array>
#include <nanoflann.hpp>

struct Cloud {
  std::vector<std::array<float, 3>> points;
  size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(size_t point, size_t axis) const {
    return points[point][axis];
  }
  template <class Box> bool kdtree_get_bbox(Box &) const { return false; }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<
    nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3>;

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 40000, 1, 12, 3000);
  for (int round = 0; round < scale.rounds; round++) {
    Cloud cloud{std::vector<std::array<float, 3>>(scale.size)};
    for (auto &point : cloud.points)
      for (float &coordinate : point)
        coordinate = next_random(100000) / 100.0f;
    Tree tree(3, cloud);
    for (auto &point : cloud.points) {
      uint32_t found[5];
      float distances[5];
      tree.knnSearch(point.data(), 5, found, distances);
      mix_bytes(found, sizeof found);
    }
  }
  return report();
}
