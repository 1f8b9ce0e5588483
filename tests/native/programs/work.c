/* native_work MODE: spends known amounts of CPU time in named functions. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "burn.h"

BURNER(burn_100ms, 0.1)
BURNER(burn_200ms, 0.2)
BURNER(short_thread, 0.0005)
BURNER(forked_child, 0.1)

static int c11_thread(void* argument) { return burn_100ms(argument) != NULL; }

static void run_thread(void* (*routine)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, routine, NULL);
  pthread_join(thread, NULL);
}

static void threads(void) {
  for (int i = 0; i < 400; ++i) run_thread(short_thread);
  thrd_t thread;
  thrd_create(&thread, c11_thread, NULL);
  thrd_join(thread, NULL);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  run_thread(burn_200ms);
}

/* Seven children, each started in its own way. */
static int children(char* self) {
  char* arguments[] = {self, "leaf", NULL};
  char* empty[] = {NULL};
  if (fork() == 0) _exit(forked_child(NULL) != NULL);
  if (fork() == 0) _exit(execl(self, self, "leaf", NULL));
  if (fork() == 0) _exit(execle(self, self, "leaf", NULL, empty));
  if (vfork() == 0) _exit(execvp(self, arguments));
  pid_t pid = 0;
  posix_spawn(&pid, self, NULL, NULL, arguments, empty);
  while (wait(NULL) > 0) continue;
  setenv("SELF", self, 1);
  return system("\"$SELF\" 'leaf'") | pclose(popen("\"$SELF\" leaf", "r"));
}

/* Calls burn_200ms through generated code with no unwind data, named in a perf map. */
static void through_generated_code(const char* name, const char* code, size_t size) {
  void* page =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, size);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "a");
  fprintf(map, "%lx %zx %s\n", (unsigned long)page, size, name);
  fclose(map);
  ((void (*)(void*, void*, void*, void* (*)(void*)))page)(NULL, NULL, NULL, burn_200ms);
}

static void generated_code(void) {
  const char rbp_frame[] = "\x55\x48\x89\xe5\xff\xd1\x5d\xc3";
  const char python_trampoline[] = "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3";
  through_generated_code("with a frame", rbp_frame, sizeof rbp_frame - 1);
  through_generated_code("trampoline", python_trampoline, sizeof python_trampoline - 1);
  printf("/tmp/perf-%d.map", getpid());
}

/* Self-contained, so that it runs at any address. */
static __attribute__((noinline, noclone)) void count_down(void) {
  for (volatile int i = 1000000; i > 0; --i) continue;
}

/* Runs count_down in a second mapping of this program's file, as V8 runs its built-in functions. */
static void remapped_code(void) {
  extern char __executable_start;
  size_t offset = (char*)count_down - &__executable_start;
  FILE* self = fopen("/proc/self/exe", "r");
  char* copy = mmap(NULL, offset + 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(self), 0);
  while (clock() < CLOCKS_PER_SEC / 2) ((void (*)(void))(copy + offset))();
  sleep(1); /* Only a live process's mappings can be read. */
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "leaf") == 0) burn_100ms(NULL);
  if (strcmp(mode, "threads") == 0) threads();
  if (strcmp(mode, "children") == 0) return children(argv[0]);
  if (strcmp(mode, "generated") == 0) generated_code();
  if (strcmp(mode, "remapped") == 0) remapped_code();
  if (strcmp(mode, "killed") == 0 && burn_200ms(NULL) == NULL) raise(SIGKILL);
  if (strcmp(mode, "forever") == 0) {
    alarm(120);
    for (;;) burn_100ms(NULL);
  }
  return 0;
}
