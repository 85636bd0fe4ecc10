# shellcheck shell=bash
# Installs Debian packages. Sourced by the other scripts.

# What the product is built from, Boost apart.
# shellcheck disable=SC2034
libraries=(ocl-icd-opencl-dev opencl-clhpp-headers libsqlite3-dev libssl-dev libfmt-dev
  libcxxopts-dev libbenchmark-dev libeigen3-dev libxxhash-dev zlib1g-dev)

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

is_debian_12() {
  grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release
}

# Installs those that are missing, and never removes one.
install_packages() {
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  echo "Installing ${missing[*]}" >&2
  if ! as_root apt-get -qq update ||
    ! as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get -qq install --no-remove --no-install-recommends "${missing[@]}" >/dev/null; then
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# unpack_packages FOLDER PACKAGES... unpacks them without installing them, unless FOLDER exists.
unpack_packages() (
  [[ ! -d $1 ]] || return 0
  download=$(mktemp -d)
  trap 'rm -rf "$download"' EXIT
  chmod 777 "$download" # apt downloads as a user of its own
  (cd "$download" && { apt-get -qq download "${@:2}" ||
    { as_root apt-get -qq update && apt-get -qq download "${@:2}"; }; })
  mkdir -p "$1.partial"
  for package in "$download"/*.deb; do dpkg -x "$package" "$1.partial"; done
  mv "$1.partial" "$1"
)

# Installing this Boost would remove the system's default one, and its headers are enough.
unpack_boost() {
  [[ -e /usr/include/boost/url/src.hpp ]] || unpack_packages build/boost libboost1.81-dev
}

# unpack_arm64 FOLDER PACKAGES... unpacks arm64 packages, with all that they depend on. apt keeps its
# lists in that folder too, so the system's own are left as they are.
unpack_arm64() {
  local root=$1 state=$1/.apt package link
  shift
  [[ $(cat "$state/unpacked" 2>/dev/null) != *"($*)"* ]] || return 0
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status"
    -o Dir::Cache="$state")
  echo "Unpacking $* for arm64" >&2
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends "$@" >/dev/null
  for package in "$state"/archives/*.deb; do
    dpkg -x "$package" "$root"
    rm "$package"
  done
  # A link to an absolute path would lead to this machine's files.
  find "$root" -lname '/*' -print0 | while read -rd '' link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
  done
  echo "($*)" >>"$state/unpacked"
}
