// Validates UTF-8, and converts it to UTF-16 and back.

#include "documents.h"

#include <utf8.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 40000, 10, 2, 50000);
  const char *marks[] = {" ", " ", "\u00e9 ", "\u4e2d\u6587", "\U0001f600"};
  std::string text;
  for (const std::string &word : make_words(scale.size))
    text += word + marks[next_random(5)];
  for (int round = 0; round < scale.rounds; round++) {
    require(utf8::is_valid(text));
    std::u16string wide = utf8::utf8to16(text);
    require(utf8::utf16to8(wide) == text);
    mix(wide.size() + utf8::distance(text.begin(), text.end()));
  }
  return report();
}
