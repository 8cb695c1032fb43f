// Parses JSON, and writes it again.

#include "documents.h"

#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 5000, 10, 1, 10000);
  std::string text = make_json(scale.size);
  for (int round = 0; round < scale.rounds; round++) {
    rapidjson::Document document;
    require(!document.Parse(text.c_str()).HasParseError());
    rapidjson::StringBuffer written;
    rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(written);
    document.Accept(writer);
    mix_bytes(written.GetString(), written.GetSize());
  }
  return report();
}
