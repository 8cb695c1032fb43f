// Parses JSON, and writes it as text and as CBOR.

#include "documents.h"

#include <nlohmann/json.hpp>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 4000, 2, 1, 1500);
  std::string text = make_json(scale.size);
  for (int round = 0; round < scale.rounds; round++) {
    nlohmann::json document = nlohmann::json::parse(text);
    require(nlohmann::json::from_cbor(nlohmann::json::to_cbor(document)) ==
            document);
    std::string written = document.dump(2);
    mix_bytes(written.data(), written.size());
  }
  return report();
}
