// Preloaded into the solver, this makes the file system misbehave in the way that FAULT names.
//
//   nfs      As Linux's NFS client does, a write sends whole pages from the copy that the process
//            saw when it opened the file, unless it holds a lock on a stretch of that file.
//   lost     One write of a checkpoint's rows is dropped without an error.
//   no_sync  fsync is not supported on folders.
//   no_locks Locks are not supported.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <string>

namespace {

struct Draft {
  std::string cached;
  bool is_checkpoint = false, locked = false;
};

thread_local std::map<int, Draft>* drafts = nullptr;  // those opened again, to be filled

bool is_fault(const std::string& name) { return name == std::getenv("FAULT"); }

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

Draft* draft_of(int descriptor) {
  return drafts != nullptr && drafts->contains(descriptor) ? &drafts->at(descriptor) : nullptr;
}

}  // namespace

extern "C" int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = real<int(const char*, int, ...)>("open")(path, flags, va_arg(rest, int));
  va_end(rest);
  const std::string name = path;
  if (descriptor >= 0 && name.ends_with("hdf.part") && (flags & O_TRUNC) == 0) {
    if (drafts == nullptr) drafts = new std::map<int, Draft>;
    std::ifstream file(path);
    (*drafts)[descriptor] = {{std::istreambuf_iterator(file), {}}, name.ends_with("rhdf.part")};
  }
  return descriptor;
}

extern "C" int close(int descriptor) {
  if (drafts != nullptr) drafts->erase(descriptor);
  return real<int(int)>("close")(descriptor);
}

extern "C" int fcntl(int descriptor, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (command == F_OFD_SETLK && is_fault("no_locks")) return errno = ENOSYS, -1;
  if (Draft* draft = draft_of(descriptor); draft != nullptr && command == F_OFD_SETLK)
    draft->locked = static_cast<struct flock*>(argument)->l_type != F_UNLCK;
  return real<int(int, int, ...)>("fcntl")(descriptor, command, argument);
}

extern "C" ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  const auto write = real<ssize_t(int, const void*, size_t, off_t)>("pwrite");
  Draft* draft = draft_of(descriptor);
  static bool has_lost = false;
  if (draft != nullptr && draft->is_checkpoint && is_fault("lost") && !has_lost && size > 10'000) {
    has_lost = true;
    return static_cast<ssize_t>(size);
  }
  if (draft == nullptr || draft->locked || !is_fault("nfs"))
    return write(descriptor, bytes, size, offset);
  draft->cached.replace(offset, size, static_cast<const char*>(bytes), size);
  const size_t first = offset / 4096 * 4096;
  const size_t end = std::min((offset + size + 4095) / 4096 * 4096, draft->cached.size());
  write(descriptor, &draft->cached[first], end - first, static_cast<off_t>(first));
  return static_cast<ssize_t>(size);
}

extern "C" int fsync(int descriptor) {
  struct stat file {};
  fstat(descriptor, &file);
  if (S_ISDIR(file.st_mode) && is_fault("no_sync")) return errno = EINVAL, -1;
  return real<int(int)>("fsync")(descriptor);
}

// A program calls these instead if it was built with _FILE_OFFSET_BITS=64, as HDF5 2 asks.
extern "C" [[gnu::alias("open")]] int open64(const char* path, int flags, ...);
extern "C" [[gnu::alias("fcntl")]] int fcntl64(int descriptor, int command, ...);
extern "C" [[gnu::alias("pwrite")]] ssize_t pwrite64(int descriptor, const void* bytes, size_t size,
                                                     off64_t offset);
