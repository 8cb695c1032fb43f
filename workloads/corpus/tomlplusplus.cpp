// Parses TOML, and writes it again.

#include "documents.h"

#include <toml++/toml.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 3000, 3, 1, 2000);
  std::string text;
  for (const std::string &word : make_words(scale.size)) {
    text += "[[entry]] # " + word + "\nname = \"" + word +
            "\\t\"\nweight = " + make_decimal();
    text += "\nports = [80, 0x1bb, " + std::to_string(next_random(65536)) +
            "]\nsince = 2021-03-04\n";
  }
  for (int round = 0; round < scale.rounds; round++) {
    std::ostringstream stream;
    stream << toml::parse(text);
    std::string written = stream.str();
    mix_bytes(written.data(), written.size());
  }
  return report();
}
