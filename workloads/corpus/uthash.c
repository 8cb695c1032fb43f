// Counts words in a table of uthash, and sorts them.

#include "inputs.h"

#include <uthash.h>

typedef struct {
  int count;
  UT_hash_handle hh;
} Entry;

static int by_count(Entry *a, Entry *b) { return b->count - a->count; }

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 2000000, 4, 100, 8000);
  char *text = (char *)make_text(scale.size);
  for (int round = 0; round < scale.rounds; round++) {
    Entry *table = NULL, *entry, *next;
    for (char *word = text; word < text + scale.size;) {
      unsigned length = strcspn(word, " \n");
      HASH_FIND(hh, table, word, length, entry);
      if (!entry) {
        entry = calloc(1, sizeof *entry);
        HASH_ADD_KEYPTR(hh, table, word, length, entry);
      }
      entry->count++;
      word += length + 1;
    }
    HASH_SORT(table, by_count);
    HASH_ITER(hh, table, entry, next) {
      mix(entry->count);
      HASH_DEL(table, entry);
      free(entry);
    }
  }
  return report();
}
