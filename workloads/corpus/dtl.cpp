// Finds the edit script between two lists of lines with dtl, and applies it.

#include "inputs.h"

#include <dtl/dtl.hpp>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 2500, 4, 6, 10000);
  for (int round = 0; round < scale.rounds; round++) {
    std::vector<int> before, after;
    for (int line = 0; line < scale.size; line++) {
      before.push_back(next_random(64));
      after.push_back(next_random(3) ? before.back() : next_random(64));
      if (next_random(8) == 0)
        after.push_back(next_random(64));
    }
    dtl::Diff<int> diff(before, after);
    diff.compose();
    require(diff.patch(before) == after);
    mix(diff.getEditDistance());
  }
  return report();
}
