#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "writer.h"

static unsigned char input[1000];
static volatile long long_job = 1000, short_job = 2;

__attribute__((noinline)) void overlaps(struct Writer *out, const unsigned char *in, long n) {
  for (long i = 0; i < n; i++) // <b>"overlapping"</b> & more
    out->bytes[out->length++] = in[i];
}

__attribute__((noinline)) void is_short(struct Writer *out, const unsigned char *in, long n) {
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i] + 1;
}

static void *work(void *unused) {
  static _Thread_local unsigned char bytes[1000];
  for (int round = 0; round < 500; round++)
    put(&(struct Writer){bytes}, input, long_job);
  return unused;
}

// Two processes with two threads each, of which one process runs no destructor.
int main(void) {
  struct {
    struct Writer writer;
    unsigned char bytes[100];
  } own = {{own.bytes}};
  overlaps(&own.writer, (unsigned char *)&own, long_job / 10);
  is_short(&(struct Writer){own.bytes}, input, short_job);
  pid_t child = fork();
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  work(NULL);
  pthread_join(thread, NULL);
  if (child == 0)
    _exit(0);
  wait(NULL);
}
