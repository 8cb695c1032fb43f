// Records as text, for the parsers of the corpus.

#include "inputs.h"

#include <sstream>
#include <string>
#include <vector>

inline std::vector<std::string> make_words(int count) {
  unsigned char *text = make_text(10 * count);
  std::istringstream stream(reinterpret_cast<char *>(text));
  std::vector<std::string> words(count);
  for (std::string &word : words)
    stream >> word;
  free(text);
  return words;
}

inline std::string make_decimal() {
  std::string whole = std::to_string(next_random(2000));
  return whole + "." + std::to_string(next_random(1000000));
}

inline std::string make_json(int records) {
  std::string text = "[";
  for (const std::string &word : make_words(records)) {
    text += "{\"name\": \"" + word + " \\u00e9\\n" + word +
            "\", \"id\": " + std::to_string(next_random(1 << 30));
    text += ", \"place\": [" + make_decimal();
    text += ", -" + make_decimal() + "], \"open\": true, \"" + word +
            "\": null},\n";
  }
  return text + "{}]";
}
