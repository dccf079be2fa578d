#include "runner/hadoop/loaded_code.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <span>

#include <xxhash.h>

#include "base/messages.h"
#include "base/on_demand_libraries.h"

namespace millrace::hadoop {
namespace {

std::vector<std::string> read_dependencies(const ElfW(Dyn) * dynamic_section) {
  const char* strings = nullptr;
  std::vector<std::size_t> offsets;
  for (const ElfW(Dyn)* entry = dynamic_section; entry->d_tag != DT_NULL; ++entry) {
    // The loader has relocated this address.
    if (entry->d_tag == DT_STRTAB) strings = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_NEEDED) offsets.push_back(entry->d_un.d_val);
  }
  std::vector<std::string> names;
  for (const std::size_t offset : offsets) names.emplace_back(strings + offset);
  return names;
}

/// The build is a hash of the layout and the notes, among which is the linker's build id.
LoadedObject describe(const dl_phdr_info& info) {
  const std::span segments(info.dlpi_phdr, info.dlpi_phnum);
  LoadedObject object{.path = info.dlpi_name,
                      .build = XXH3_64bits(segments.data(), segments.size_bytes()),
                      .base = info.dlpi_addr};
  for (const ElfW(Phdr) & segment : segments) {
    const std::uintptr_t start = info.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD) object.end = std::max(object.end, start + segment.p_memsz);
    if (segment.p_type == PT_DYNAMIC) {
      object.dependencies = read_dependencies(reinterpret_cast<const ElfW(Dyn)*>(start));
    }
    if (segment.p_type == PT_NOTE) {
      const auto* const note = reinterpret_cast<const char*>(start);
      object.build = XXH3_64bits_withSeed(note, segment.p_memsz, object.build);
    }
  }
  if (object.base == getauxval(AT_BASE)) object.role = LoadedObject::Role::loader;
  return object;
}

}  // namespace

std::vector<LoadedObject> get_loaded_objects() {
  std::vector<LoadedObject> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* found) {
        // The vDSO has no file, and every kernel provides it.
        if (info->dlpi_addr == 0 || info->dlpi_addr != getauxval(AT_SYSINFO_EHDR)) {
          static_cast<std::vector<LoadedObject>*>(found)->push_back(describe(*info));
        }
        return 0;
      },
      &objects);
  objects.front().role = LoadedObject::Role::program;
  objects.front().path = "/proc/self/exe";
  return objects;
}

void load_on_demand_libraries() {
  for (const OnDemandLibrary& library : on_demand_libraries) {
    ::dlopen(library.soname, RTLD_LAZY | RTLD_LOCAL);
  }
}

std::vector<LoadedObject> get_library_objects() {
  std::vector<LoadedObject> remaining = get_loaded_objects();
  std::vector<LoadedObject> selected;
  const auto select = [&](const auto& matches) {
    const auto found = std::ranges::find_if(remaining, matches);
    if (found == remaining.end()) return;
    selected.push_back(std::move(*found));
    remaining.erase(found);
  };
  const auto own_address = reinterpret_cast<std::uintptr_t>(&read_dependencies);
  select([&](const LoadedObject& object) { return object.contains(own_address); });
  select([](const LoadedObject& object) { return object.role == LoadedObject::Role::loader; });
  const auto select_by_name = [&](const std::string& name) {
    select([&](const LoadedObject& object) { return object.path.ends_with("/" + name); });
  };
  for (const OnDemandLibrary& library : on_demand_libraries) select_by_name(library.soname);
  for (std::size_t index = 0; index < selected.size(); ++index) {
    const std::vector<std::string> dependencies = selected[index].dependencies;
    for (const std::string& name : dependencies) select_by_name(name);
  }
  return selected;
}

CodeAddress CodeAddress::of(std::uintptr_t address) {
  if (address == 0) return {};
  for (const LoadedObject& object : get_loaded_objects()) {
    if (object.contains(address)) return {object.build, address - object.base};
  }
  fail(Error::Kind::usage,
       "cannot serialize the job: function address {:#x} is not in the executable or a loaded "
       "library",
       address);
}

std::uintptr_t CodeAddress::resolve() const {
  if (build == 0) return 0;
  for (const LoadedObject& object : get_loaded_objects()) {
    if (object.build == build) return object.base + offset;
  }
  fail(Error::Kind::job_code,
       "a task has not loaded the job's code: the program or a library changed on disk after it "
       "started, or the job comes from a library that it opens later");
}

}  // namespace millrace::hadoop
