# shellcheck shell=bash
# Functions that the scripts share. None reads standard input or writes to the script's standard
# output, which belong to the program that the script runs afterwards.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/millrace
python_version=$(<"$root/.python-version")
export MILLRACE_BUILD=$root/build/release

log_message() {
  echo "${0##*/}: $*" >&2
}

# Exits with status 2, as the command does: status 1 means that `screen` found a hit.
fail() {
  log_message "$@"
  exit 2
}

# require_version NAME MINIMUM COMMAND...
# Fails unless the first version number that COMMAND prints is at least MINIMUM.
require_version() {
  local name=$1 minimum=$2 path
  shift 2
  path=$(command -v "$1") ||
    fail "$name $minimum or later is required, but $1 is not on the PATH"
  [[ $("$@" </dev/null) =~ [0-9]+(\.[0-9]+)* ]] ||
    fail "$name $minimum or later is required, but \`$*\` printed no version"
  printf '%s\n' "$minimum" "${BASH_REMATCH[0]}" | sort --version-sort --check=quiet ||
    fail "$name $minimum or later is required, but $path is version ${BASH_REMATCH[0]};" \
      "put a newer one first on the PATH"
}

# check_toolchain GROUP...
check_toolchain() {
  require_version GCC 16 "${CXX:-g++}" -dumpfullversion
  require_version CMake 4.4 cmake --version
  require_version Python "$python_version" python3 --version
  if [[ " $* " == *" hadoop "* ]]; then
    require_version Java 25 java --version
    require_version Java 25 javac --version
    require_version Maven 3.10 mvn --version --quiet
  fi
}

# list_packages GROUP...
list_packages() {
  local group
  for group in "$@"; do
    awk -v group="$group" '$1 == group { for (i = 2; i <= NF; i++) print $i }' \
      "$root/scripts/lib/debian-packages.txt"
  done | sort -u
}

# install_packages GROUP...
# Checks the toolchain, and installs the missing packages of these groups of debian-packages.txt.
# The group `build` also needs the dictionary that Debian lacks.
install_packages() {
  local required missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  check_toolchain "$@"
  [[ " $* " != *" build "* ]] || fetch_dictionary
  required=$(list_packages "$@")
  if ! command -v apt-get >/dev/null; then
    log_message "apt-get not found; assuming the equivalents of: ${required//$'\n'/ }"
    return
  fi
  mapfile -t missing < <(comm -23 <(echo "$required") <(
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  log_message "installing missing Debian packages: ${missing[*]}"
  "${apt[@]}" update >&2 </dev/null || log_message "apt-get update failed; using the existing lists"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    fail "could not install: ${missing[*]}"
  # Some packages depend on Debian's Python or JDK, which may now come first on the PATH.
  hash -r
  check_toolchain "$@"
}

# Downloads the wheel that contains cutword's dictionary to the cache, where CMake finds it.
fetch_dictionary() {
  local requirements=$root/src/text/tokenizer/tools/requirements.txt pin wheel staging
  read -r pin _ <"$requirements"
  wheel=$cache/${pin/==/-}-py3-none-any.whl
  [[ ! -f $wheel ]] || return 0
  log_message "downloading $pin, for its Chinese dictionary, to $cache"
  mkdir -p "$cache"
  staging=$(mktemp -d "$cache/download.XXXXXX")
  python3 -m pip download --quiet --no-deps --only-binary :all: --dest "$staging" \
    --requirement "$requirements" >&2 </dev/null && mv "$staging/${wheel##*/}" "$wheel"
  rm -rf "$staging"
  [[ -f $wheel ]] || fail "pip could not download $pin; copy that wheel to $wheel"
}

# configure_preset PRESET [CMAKE OPTION...]
configure_preset() {
  cmake -S "$root" --log-level=WARNING --preset "$@" >&2 </dev/null ||
    fail "could not configure the preset $1"
}

# Adds the tests to the release build. The preset `test` would also add -Werror, and so recompile
# everything that scripts/run has built.
configure_tests() {
  configure_preset release -DMILLRACE_TESTS=ON
}

# build_preset PRESET [CMAKE OPTION...]
build_preset() {
  (cd "$root" && cmake --build --preset "$@") >&2 </dev/null || fail "the build failed"
}

# Builds the command and every other file that `cmake --install` requires.
build_command() {
  [[ -f $MILLRACE_BUILD/build.ninja ]] || configure_preset release
  build_preset release --target millrace_cli millrace_installed_cli millrace_manual
}

# activate_python_environment GROUP
# Puts a virtual environment with that dependency group of pyproject.toml first on the PATH.
activate_python_environment() {
  local directory=$cache/python-$python_version/$1
  mkdir -p "$directory"
  (
    flock 9
    cmp -s "$root/pyproject.toml" "$directory/pyproject.toml" && exit
    log_message "installing the dependency group $1 in $directory"
    { [[ -x $directory/bin/pip ]] || python3 -m venv "$directory"; } &&
      "$directory/bin/pip" install --quiet --group "$root/pyproject.toml:$1" &&
      cp "$root/pyproject.toml" "$directory"
  ) 9>"$directory.lock" >&2 </dev/null || fail "could not install the dependency group $1"
  PATH=$directory/bin:$PATH
}
