// DEFINE: %{count} = -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix
// RUN: clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o - | opt -passes=mem2reg -S -o %t.ll

// RUN: %opt -passes='ssa-demote<share=none;check>,print<ssa-stats>' %{count}=NONE
// RUN: %opt -passes='ssa-demote<share=webs;check>,print<ssa-stats>' %{count}=WEBS
// RUN: %opt -passes='ssa-demote<check>,print<ssa-stats>' %{count}=ALL
// NONE: @nest: {{.*}} allocas=5 phis=0
// WEBS: @nest: {{.*}} allocas=3 phis=0
// WEBS: @in_turn: {{.*}} allocas=2 phis=0
// ALL:  @in_turn: {{.*}} allocas=1 phis=0

// Loop-exit phis cost no slot, whether or not the loops are rotated.
// RUN: %opt -passes='ssa-demote<phis;share=trivial;check>,print<ssa-stats>' %{count}=EXITS
// RUN: %opt -passes='lcssa,ssa-demote<phis;share=trivial;check>,function(print<ssa-stats>)' %{count}=EXITS
// RUN: %opt -passes='function(loop-rotate,simplifycfg,lcssa,ssa-demote<phis;share=trivial;check>,print<ssa-stats>)' %{count}=EXITS
// RUN: %opt -passes='lcssa,ssa-demote<phis;share=none;check>,function(print<ssa-stats>)' %{count}=UNSHARED
// EXITS:    @nest: {{.*}} allocas=4 phis=0
// UNSHARED: @nest: {{.*}} allocas=6 phis=0

// RUN: %opt -passes='ssa-demote<keep-ivs;check>,print<ssa-stats>' %{count}=IVS
// RUN: %opt -passes='ssa-demote<keep-canonical-ivs;check>,print<ssa-stats>' %{count}=CANONICAL
// RUN: %opt -passes='ssa-demote<eh-pads;check>,print<ssa-stats>' %{count}=PADS
// RUN: %opt -passes='ssa-demote<keep-ivs>,print<scalar-evolution>' %{count}=STILL
// IVS:       @nest: {{.*}} allocas=1 phis=2
// CANONICAL: @nest: {{.*}} allocas=2 phis=1
// PADS:      @nest: {{.*}} allocas=0 phis=4
// STILL:     {1,+,2}

// RUN: not %opt -passes='ssa-demote<share=some>' %{count}=BAD
// BAD: 'share=some' is malformed; write share=none|trivial|webs|all

int get(int, int);

int nest(void) {
  int sum = 0;
  for (int row = 0; row < 100; row++)
    for (int column = 1; column < 100; column += 2)
      sum += get(row, column);
  return sum;
}

void in_turn(void) {
  get(get(0, 0) ? get(1, 1) : get(2, 2), 0);
  get(get(3, 3) ? get(4, 4) : get(5, 5), 0);
}
