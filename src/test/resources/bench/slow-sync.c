/* Preloaded into a process, this makes each synced write take 2 ms longer, as on a network disk. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
  usleep(2000);
  return syscall(SYS_fsync, file);
}

int fdatasync(int file) {
  usleep(2000);
  return syscall(SYS_fdatasync, file);
}
