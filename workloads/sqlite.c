// Runs the SQL on standard input against an in-memory database, and prints each
// row. The aggregate `digest` condenses a large result into one line.

#include <sqlite3.h>
#include <stdint.h>
#include <stdio.h>

static void digest_step(sqlite3_context *context, int count,
                        sqlite3_value **values) {
  uint32_t *hash = sqlite3_aggregate_context(context, sizeof *hash);
  for (int i = 0; i < count; i++) {
    const unsigned char *text = sqlite3_value_text(values[i]);
    while (text && *text)
      *hash = (*hash ^ *text++) * 16777619u;
    *hash = *hash * 31 + sqlite3_value_type(values[i]);
  }
}

static void digest_final(sqlite3_context *context) {
  uint32_t *hash = sqlite3_aggregate_context(context, sizeof *hash);
  sqlite3_result_int64(context, *hash);
}

static int print_row(void *unused, int count, char **values, char **names) {
  for (int i = 0; i < count; i++)
    printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
  return 0;
}

int main(void) {
  static char script[1 << 20];
  fread(script, 1, sizeof script - 1, stdin);

  sqlite3 *db;
  if (sqlite3_open(":memory:", &db) ||
      sqlite3_create_function(db, "digest", -1, SQLITE_UTF8, NULL, NULL,
                              digest_step, digest_final) ||
      sqlite3_exec(db, script, print_row, NULL, NULL)) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(db));
    return 1;
  }
  return sqlite3_close(db);
}
