// LLVM's regions with one entry and one exit.

#include "llvm/Analysis/RegionInfo.h"

#include "../ffi.h"

using namespace llvm;

/// `Enclosure` in regions.rs.
struct SsaEnclosure {
  BasicBlock *Entry, *Exit;
  uint32_t Depth;
};

extern "C" {

void SsaEnclosures(FunctionAnalysisManager *FAM, Function *F,
                   SsaSink<SsaEnclosure> Regions, SsaSink<uint32_t> Homes) {
  auto &Info = FAM->getResult<RegionInfoAnalysis>(*F);
  DenseMap<Region *, uint32_t> Indices;
  SmallVector<std::pair<Region *, uint32_t>> Pending{
      {Info.getTopLevelRegion(), 0}};
  while (!Pending.empty()) {
    auto [R, Depth] = Pending.pop_back_val();
    Indices.try_emplace(R, Indices.size());
    Regions({R->getEntry(), R->getExit(), Depth});
    for (auto &Child : *R)
      Pending.push_back({Child.get(), Depth + 1});
  }
  for (BasicBlock &BB : *F)
    Homes(Indices.lookup(Info.getRegionFor(&BB)));
}

} // extern "C"
