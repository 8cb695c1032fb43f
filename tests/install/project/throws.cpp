extern "C" int puts(const char *);

int main() {
  try {
    throw "caught";
  } catch (const char *message) {
    puts(message);
  }
}
