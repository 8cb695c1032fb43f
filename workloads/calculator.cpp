// Parses and evaluates generated expressions, many of them faulty, so that
// exceptions unwind through destructors, containers and half-updated locals.

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Records the order of destruction, which a wrong cleanup path would change.
class Tracked {
public:
  static inline std::uint32_t made, alive, order;
  Tracked() : serial(++made) { ++alive; }
  Tracked(const Tracked &) = delete;
  virtual ~Tracked() {
    --alive;
    order = order * 31 + serial + std::uncaught_exceptions();
  }

private:
  std::uint32_t serial;
};

using Variables = std::map<char, long>;

struct Node : Tracked {
  virtual long evaluate(const Variables &variables) const = 0;
};
using Tree = std::unique_ptr<Node>;

struct Leaf : Node {
  char symbol;
  explicit Leaf(char symbol) : symbol(symbol) {}
  long evaluate(const Variables &variables) const override {
    return std::isdigit(symbol) ? symbol - '0' : variables.at(symbol);
  }
};

long divide(long left, long right) {
  if (right == 0)
    throw std::domain_error("division by zero");
  return left / right;
}

const std::map<char, std::function<long(long, long)>> operators = {
    {'+', std::plus<>()},
    {'-', std::minus<>()},
    {'*', std::multiplies<>()},
    {'/', divide}};

struct Operation : Node {
  char symbol;
  Tree left, right;
  Operation(char symbol, Tree left, Tree right)
      : symbol(symbol), left(std::move(left)), right(std::move(right)) {
    if (!operators.count(symbol))
      throw SyntaxError("unknown operator");
  }
  long evaluate(const Variables &variables) const override {
    Tracked frame;
    long first = left->evaluate(variables);
    long result = operators.at(symbol)(first, right->evaluate(variables));
    if (std::abs(result) > 100000)
      throw result;
    return result;
  }
};

char take(std::string_view &text) {
  if (text.empty())
    throw SyntaxError("unexpected end");
  char first = text.front();
  text.remove_prefix(1);
  return first;
}

Tree parse(std::string_view &text) {
  char first = take(text);
  if (std::isalnum(first))
    return std::make_unique<Leaf>(first);
  if (first != '(')
    throw SyntaxError("expected an operand");
  Tree left = parse(text);
  char symbol = take(text);
  Tree right = parse(text);
  if (take(text) != ')')
    throw SyntaxError("unclosed bracket");
  return std::make_unique<Operation>(symbol, std::move(left), std::move(right));
}

std::minstd_rand dice;

char pick(std::string_view choices) { return choices[dice() % choices.size()]; }

std::string generate(int depth) {
  if (depth == 0 || dice() % 8 == 0)
    return {pick("0123456789xyz")};
  std::string text = "(" + generate(depth - 1);
  text += pick("+++--***/");
  return text + generate(depth - 1) + ")";
}

} // namespace

int main() {
  Variables variables = {{'x', 3}, {'y', -14}, {'z', 159}};
  std::map<std::string, int> outcomes;
  std::vector<long> results;
  long progress = 0;
  for (int round = 0; round < 60000; ++round) {
    int stage = 0;
    try {
      std::string source = generate(5);
      if (round % 4 == 0) {
        char typo = pick("()?w");
        source[dice() % source.size()] = typo;
      }
      std::string_view text = source;
      stage = 1;
      Tree tree = parse(text);
      try {
        stage = 2;
        results.push_back(tree->evaluate(variables));
        stage = 3;
        variables['x'] = results.back() % 100;
      } catch (long excess) {
        progress += excess % 7;
        if (excess < 0)
          throw;
        stage = 4;
      } catch (const std::out_of_range &) {
        stage = 5;
        throw std::invalid_argument("unknown variable");
      }
    } catch (const SyntaxError &error) {
      ++outcomes[std::string("syntax: ") + error.what()];
    } catch (const std::exception &error) {
      ++outcomes[error.what()];
    } catch (...) {
      ++outcomes["too small"];
    }
    progress = (progress * 7 + stage) % 1000003;
  }

  std::sort(results.begin(), results.end());
  results.erase(std::unique(results.begin(), results.end()), results.end());
  for (const auto &[outcome, count] : outcomes)
    std::cout << outcome << ": " << count << '\n';
  std::cout << results.size() << " distinct results, median "
            << results[results.size() / 2] << ", progress " << progress << '\n'
            << Tracked::made << " objects, destroyed in order "
            << Tracked::order << '\n';
  return Tracked::alive != 0;
}
