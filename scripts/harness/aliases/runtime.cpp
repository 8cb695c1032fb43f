// Notes which sites of a running program touch the same byte of one allocation.
//
// It writes a line "KIND A B" for each new finding to $ALIASES_LOG:
//
//   ran A A      the access A ran
//   meets A B    the accesses A and B met, in one activation of their function
//   writes A B   the call A wrote a byte that B then touched, likewise
//   reads A B    the call A read one
//
// It ends the program after $ALIASES_LIMIT accesses, and records only the first
// $ALIASES_PER_SITE of each site, where those are set. The program must have
// one thread.

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

extern "C" void __libc_free(void *);
extern "C" void *__libc_realloc(void *, size_t);

namespace {

using Site = uint32_t;
using SetId = uint32_t;
/// Counts calls and activations. Zero is never.
using Time = uint32_t;

struct Stamp {
  Time When;
  uint32_t Depth;
};

/// The sites at which one activation has touched a byte.
struct Visit {
  Stamp Activation;
  SetId Sites;
  /// The visit of an activation further out, or the next unused one.
  uint32_t Next;
};

/// What has happened to a byte since it was allocated.
struct History {
  uint32_t Visits;
  Stamp LastRead, LastWrite;
};

struct Frame {
  Time Start;
  std::vector<std::pair<Time, Site>> Calls;
};

// Not in `Recorder`, since `free` needs them while that is built or grows.
constexpr unsigned AddressBits = 48, ChunkBits = 24;
constexpr uintptr_t ChunkSize = uintptr_t(1) << ChunkBits;
History *Chunks[uintptr_t(1) << (AddressBits - ChunkBits)];

[[noreturn]] void fail(const char *Message) {
  fprintf(stderr, "error: %s\n", Message);
  abort();
}

History &historyOf(uintptr_t Address) {
  History *&Chunk = Chunks[Address >> ChunkBits];
  if (!Chunk) {
    void *Zeros =
        mmap(nullptr, ChunkSize * sizeof(History), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (Zeros == MAP_FAILED)
      fail("no memory for the history of accesses");
    Chunk = static_cast<History *>(Zeros);
  }
  return Chunk[Address % ChunkSize];
}

uint64_t limit(const char *Variable) {
  const char *Text = getenv(Variable);
  return Text ? strtoull(Text, nullptr, 10) : UINT64_MAX;
}

uint64_t pairKey(uint32_t A, uint32_t B) { return uint64_t(A) << 32 | B; }

class Recorder {
  enum Kind { Ran, Meets, Writes, Reads, KindCount };

  FILE *Log;
  uint64_t AccessesLeft = limit("ALIASES_LIMIT");
  const uint64_t MaxRuns = limit("ALIASES_PER_SITE");
  std::vector<uint64_t> Runs;
  std::unordered_set<uint64_t> Findings[KindCount];

  Time Clock = 0;
  std::vector<Frame> Frames;
  uint32_t LiveFrames = 0;

  /// The first stands for none.
  std::vector<Visit> Visits{1};
  uint32_t UnusedVisits = 0;

  /// The first is empty.
  std::vector<std::vector<Site>> Sets{1};
  std::map<std::vector<Site>, SetId> SetIds;
  std::unordered_map<uint64_t, SetId> Unions;

  void report(Kind K, Site A, Site B) {
    static const char *const Names[] = {"ran", "meets", "writes", "reads"};
    if (Findings[K].insert(pairKey(A, B)).second)
      fprintf(Log, "%s %u %u\n", Names[K], A, B);
  }

  Time tick() {
    if (!++Clock)
      fail("too many calls to count");
    return Clock;
  }

  /// Adds a site to a set, and reports that it meets the members.
  SetId join(SetId Old, Site S) {
    auto [Union, IsNew] = Unions.try_emplace(pairKey(Old, S), Old);
    if (!IsNew || std::ranges::binary_search(Sets[Old], S))
      return Union->second;
    report(Ran, S, S);
    std::vector<Site> Members = Sets[Old];
    for (Site Other : Members)
      report(Meets, std::min(S, Other), std::max(S, Other));
    Members.insert(std::ranges::lower_bound(Members, S), S);
    auto [Id, IsNewSet] = SetIds.try_emplace(Members, Sets.size());
    if (IsNewSet)
      Sets.push_back(Members);
    return Union->second = Id->second;
  }

  void dropVisit(History &H) {
    uint32_t Dropped = H.Visits;
    H.Visits = Visits[Dropped].Next;
    Visits[Dropped].Next = UnusedVisits;
    UnusedVisits = Dropped;
  }

  bool isLive(Stamp Activation) const {
    return Activation.Depth < LiveFrames &&
           Frames[Activation.Depth].Start == Activation.When;
  }

  Visit &currentVisit(History &H, uint32_t Depth) {
    while (H.Visits && !isLive(Visits[H.Visits].Activation))
      dropVisit(H);
    if (H.Visits && Visits[H.Visits].Activation.Depth == Depth)
      return Visits[H.Visits];
    if (!UnusedVisits) {
      Visits.emplace_back();
      UnusedVisits = Visits.size() - 1;
    }
    uint32_t New = UnusedVisits;
    UnusedVisits = Visits[New].Next;
    Visits[New] = {{Frames[Depth].Start, Depth}, 0, H.Visits};
    return Visits[H.Visits = New];
  }

  /// If `Deed` was done under a call of this activation, reports that call.
  void blame(Kind K, Stamp Deed, uint32_t Depth, Site S, Time &LastBlamed) {
    if (Deed.Depth <= Depth || Deed.When < Frames[Depth].Start ||
        Deed.When == LastBlamed)
      return;
    LastBlamed = Deed.When;
    auto &Calls = Frames[Depth].Calls;
    auto After = std::ranges::upper_bound(Calls, Deed.When, {},
                                          &std::pair<Time, Site>::first);
    if (After != Calls.begin())
      report(K, After[-1].second, S);
  }

public:
  Recorder() {
    const char *Path = getenv("ALIASES_LOG");
    if (!Path || !(Log = fopen(Path, "w")))
      fail("ALIASES_LOG must name a file to write");
  }

  uint32_t enter() {
    if (LiveFrames == Frames.size())
      Frames.emplace_back();
    Frames[LiveFrames].Start = tick();
    Frames[LiveFrames].Calls.clear();
    return LiveFrames++;
  }

  // Returns are not reported. That an activation acts shows that all deeper
  // ones have ended, whether by a return, an exception or `longjmp`.
  void call(uint32_t Depth, Site S) {
    LiveFrames = Depth + 1;
    auto &Calls = Frames[Depth].Calls;
    if (Calls.empty() || Calls.back().second != S)
      Calls.emplace_back(tick(), S);
  }

  void access(uint32_t Depth, Site S, uintptr_t Start, uint64_t Size,
              bool IsWrite) {
    if (!AccessesLeft--)
      exit(0);
    LiveFrames = Depth + 1;
    if (S >= Runs.size())
      Runs.resize(S + 1);
    if (Runs[S]++ >= MaxRuns)
      return;
    // Neighbouring bytes mostly have the same history.
    SetId Before = UINT32_MAX, After = 0;
    Time LastWrite = 0, LastRead = 0;
    for (uintptr_t Address = Start; Address < Start + Size; ++Address) {
      History &H = historyOf(Address);
      Visit &V = currentVisit(H, Depth);
      if (V.Sites != Before)
        After = join(Before = V.Sites, S);
      V.Sites = After;
      blame(Writes, H.LastWrite, Depth, S, LastWrite);
      blame(Reads, H.LastRead, Depth, S, LastRead);
      (IsWrite ? H.LastWrite : H.LastRead) = {Clock, Depth};
    }
  }

  void forget(History &H) {
    while (H.Visits)
      dropVisit(H);
    H = {};
  }
};

/// Never destroyed, since the program may run after destructors have.
Recorder &recorder() {
  static Recorder *R = new Recorder;
  return *R;
}

} // namespace

extern "C" {

uint32_t aliases_enter() { return recorder().enter(); }

void aliases_call(uint32_t Depth, Site S) { recorder().call(Depth, S); }

void aliases_read(uint32_t Depth, Site S, void *Start, uint64_t Size) {
  recorder().access(Depth, S, uintptr_t(Start), Size, false);
}

void aliases_write(uint32_t Depth, Site S, void *Start, uint64_t Size) {
  recorder().access(Depth, S, uintptr_t(Start), Size, true);
}

/// From now on these bytes belong to another allocation.
void aliases_renew(void *Start, uint64_t Size) {
  for (uintptr_t At = uintptr_t(Start), End = At + Size; At < End; ++At)
    if (Chunks[At >> ChunkBits] && historyOf(At).Visits)
      recorder().forget(historyOf(At));
}

// These stand in for glibc's, in libraries too.
void free(void *Block) noexcept {
  aliases_renew(Block, malloc_usable_size(Block));
  __libc_free(Block);
}

void *realloc(void *Block, size_t Size) noexcept {
  size_t OldSize = malloc_usable_size(Block);
  void *New = __libc_realloc(Block, Size);
  // Even at the same address the result is a new allocation.
  if (New || !Size)
    aliases_renew(Block, OldSize);
  return New;
}
}
