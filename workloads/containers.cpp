// Parses a made-up log with <regex>, tallies it in maps, and sorts the results.
// The standard library's iterators, pairs and closures make most of its locals
// small aggregates.

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <regex>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

namespace {

struct Request {
  std::string user, path;
  std::pair<short, char> status;
  std::optional<double> seconds;
};

struct Totals {
  long count = 0;
  double seconds = 0;
  bool failed = false;

  Totals with(const Request &request) const {
    return {count + 1, seconds + request.seconds.value_or(0),
            failed || request.status.second == 'E'};
  }
};

unsigned draw(unsigned bound) {
  static unsigned state = 42;
  state = state * 1664525 + 1013904223;
  return (state >> 8) % bound;
}

std::string word(unsigned length) {
  std::string text;
  std::generate_n(std::back_inserter(text), length,
                  [] { return 'a' + draw(5); });
  return text;
}

std::string line() {
  std::string text = word(3);
  text += " /" + word(2);
  text += "/" + word(1 + draw(3));
  text += " " + std::to_string(200 + draw(320));
  if (draw(4))
    text += " " + std::to_string(draw(5000)) + "ms";
  return draw(20) ? text : "# " + text;
}

std::variant<Request, std::string> parse(const std::string &text) {
  static const std::regex pattern(
      R"((\w+) ((?:/[a-e]+)+) (\d{3})(?: (\d+)ms)?)");
  std::smatch match;
  if (!std::regex_match(text, match, pattern))
    return std::regex_replace(text, std::regex("[0-9]+"), "N");
  short code = std::stoi(match[3]);
  Request request{
      match[1], match[2], {code, code >= 500 ? 'E' : 'I'}, std::nullopt};
  if (match[4].matched)
    request.seconds = std::stoi(match[4]) / 1000.0;
  return request;
}

} // namespace

int main() {
  std::vector<Request> requests;
  std::set<std::string> comments;
  for (int i = 0; i < 4000; i++) {
    auto parsed = parse(line());
    if (auto *request = std::get_if<Request>(&parsed))
      requests.push_back(std::move(*request));
    else
      comments.insert(std::get<std::string>(parsed));
  }
  std::stable_sort(
      requests.begin(), requests.end(), [](const auto &a, const auto &b) {
        return std::tie(a.status, a.seconds) < std::tie(b.status, b.seconds);
      });

  std::map<std::pair<std::string_view, int>, Totals> by_user;
  std::unordered_map<std::string, Totals> by_path;
  for (const Request &request : requests) {
    for (Totals *totals : {&by_user[{request.user, request.status.first / 100}],
                           &by_path[request.path]})
      *totals = totals->with(request);
  }

  std::vector<std::tuple<long, double, std::string_view>> ranking;
  for (const auto &[path, totals] : by_path)
    ranking.emplace_back(totals.count, totals.seconds, path);
  std::sort(ranking.begin(), ranking.end(), std::greater<>());
  for (int i = 0; i < 10; i++) {
    auto [count, seconds, path] = ranking[i];
    std::printf("%.*s %ld %.3f\n", int(path.size()), path.data(), count,
                seconds);
  }
  auto failed = std::count_if(by_user.begin(), by_user.end(),
                              [](auto it) { return it.second.failed; });
  std::printf("%zu requests, %zu comments, %td failed\n", requests.size(),
              comments.size(), failed);
}
