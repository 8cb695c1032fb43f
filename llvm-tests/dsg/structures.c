// RUN: clang -O0 -Xclang -disable-O0-optnone -g -fno-discard-value-names -S -emit-llvm %s -o - | opt -passes=mem2reg -o %t.bc
// DEFINE: %{opt} = %opt -disable-output %t.bc
// RUN: %{opt} -passes='print<ssa-dsg>' 2>&1 | FileCheck %s
// RUN: %{opt} -passes='print<ssa-dsg;local;function=two_lists>' 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: %{opt} -passes='print<ssa-dsg;json;function=length>' 2>&1 | %python -m json.tool --compact | FileCheck %s --check-prefix=JSON
// RUN: rm -rf %t && mkdir %t && cd %t && %{opt} -passes='dot-ssa-dsg<function=two_lists>'
// RUN: FileCheck %s --check-prefix=DOT < %t/ssa-dsg.two_lists.dot
// RUN: not %{opt} -passes='print<ssa-dsg;function=missing>' 2>&1 | FileCheck %s --check-prefix=MISSING

// MISSING: the module defines no function 'missing'

void *malloc(unsigned long);
void publish(void *);

struct Item {
  long key;
  struct Item *next;
};

// CHECK-LABEL: Graph of @length:
// CHECK-NEXT:   n0: shadow read, for %list
// CHECK-NEXT:     8: 8 bytes -> n1
// CHECK-NEXT:   n1: shadow read
// CHECK-NEXT:     8: 8 bytes -> n1
// CHECK:        %at.0 -> n0, n1
// JSON: "nodes":[{"flags":["shadow","read"],"origins":["%list"]{{.*}}"fields":[{"offset":8,"stride":0,"size":8,"targets":[{"node":1,
int length(struct Item *list) {
  int count = 0;
  for (struct Item *at = list; at; at = at->next)
    count++;
  return count;
}

struct Item *build(int count) {
  struct Item *list = 0;
  while (count--) {
    struct Item *item = malloc(sizeof *item);
    *item = (struct Item){count, list};
    list = item;
  }
  return list;
}

// CHECK-LABEL: Graph of @two_lists:
// CHECK-NEXT:   n0: heap read written, for call in @build, by line [[#@LINE+12]]
// CHECK:          8: 8 bytes -> n0
// CHECK:        n1: heap escaped read written, for call in @build, by line [[#@LINE+11]]
// CHECK:          8: 8 bytes -> n1
// LOCAL-NOT:    heap
// LOCAL:        n0: shadow escaped read written, for %call
// LOCAL:        call @length
// LOCAL-NEXT:     argument 0 -> n0
// DOT:          n0 [label="<top> {{.*}}heap read written|<f0> 0 (8 B)|<f1> 8 (8 B)"
// DOT:          "v kept" -> n0:top
// DOT:          n0:f1:e -> n0:top:e
int two_lists(void) {
  struct Item *kept = build(3);
  struct Item *given = build(4);
  publish(given);
  return length(kept);
}

struct Slot {
  char *name;
  struct Item *chain;
};
static struct Item spare;
struct Slot table[64] = {{"first", &spare}};

// CHECK-LABEL: Graph of @lookup:
// CHECK:        global read, for @table
// CHECK:          8+16n: 8 bytes ->
// CHECK:        global, for @spare
// CHECK:        result -> n{{[0-9]}}, n
struct Item *lookup(long key) { return table[key & 63].chain; }

static struct Item *one(void) { return build(1); }
static struct Item *none(void) { return &spare; }

// CHECK-LABEL: Graph of @either:
// CHECK:        call @{{one or @none|none or @one}} -> n
struct Item *either(int which) { return (which ? one : none)(); }
