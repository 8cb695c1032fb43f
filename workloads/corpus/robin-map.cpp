// Fills, searches and thins out hash tables of words and of numbers.

#include "documents.h"

#include <tsl/robin_map.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 100000, 5, 6, 30000);
  std::vector<std::string> words = make_words(scale.size);
  for (int round = 0; round < scale.rounds; round++) {
    tsl::robin_map<std::string, int> counts;
    tsl::robin_map<uint32_t, uint32_t> links;
    for (const std::string &word : words) {
      uint32_t key = next_random(4 * scale.size);
      links[key] = ++counts[word];
      links.erase(next_random(4 * scale.size));
    }
    for (auto [key, count] : links)
      mix(key + count + links.count(count));
  }
  return report();
}
