// Parses decimal numbers.

#include "documents.h"

#include <fast_float/fast_float.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 20000, 70, 1, 300000);
  std::string text;
  for (int number = 0; number < scale.size; number++)
    text += make_decimal() + (number % 5 ? " " : "1234567890123456e-40 ");
  for (int round = 0; round < scale.rounds; round++)
    for (const char *next = text.data(), *end = next + text.size();
         next < end;) {
      double number;
      next = fast_float::from_chars(next, end, number).ptr + 1;
      mix_bytes(&number, sizeof number);
    }
  return report();
}
