// Formats a table of words and numbers.

#include "documents.h"

#define FMT_HEADER_ONLY
#include <fmt/format.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 5000, 20, 1, 20000);
  std::vector<std::string> words = make_words(scale.size);
  for (int round = 0; round < scale.rounds; round++) {
    fmt::memory_buffer table;
    for (const std::string &word : words) {
      uint32_t number = next_random(1 << 30);
      fmt::format_to(std::back_inserter(table),
                     "{:>12} {} {:#010x} {} {:.3f}\n", word, number, number,
                     number / 7.0, number / 1e4);
    }
    mix_bytes(table.data(), table.size());
  }
  return report();
}
