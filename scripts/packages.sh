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

# apt_in STATE SUITE ARCHITECTURE ARGUMENTS... is apt-get on a Debian with nothing installed. It keeps
# its lists in STATE, so the system's own are left as they are. With no suite, it has the system's.
# With source_kind=deb-src, it has source packages.
apt_in() {
  local state=$1 suite=$2 mirror
  mkdir -p "$state"/{lists,archives}/partial "$state/sources"
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture="$3" -o APT::Architectures="$3"
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status"
    -o Dir::Cache="$state")
  if [[ $suite ]]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
    [[ $mirror ]] || { echo "apt's sources name no mirror of Debian 12" >&2 && return 1; }
    echo "${source_kind:-deb} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
      >"$state/sources.list"
    apt+=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/sources")
  fi
  "${apt[@]}" update
  "${apt[@]}" "${@:4}" >/dev/null
}

# unpack_system FOLDER SUITE ARCHITECTURE PACKAGES... unpacks packages with all that they depend on.
unpack_system() {
  local root=$1 state=$1/.apt suite=$2 architecture=$3 package link
  shift 3
  [[ $(cat "$state/unpacked" 2>/dev/null) != *"($*)"* ]] || return 0
  echo "Unpacking $* for $architecture" >&2
  apt_in "$state" "$suite" "$architecture" install --download-only --no-install-recommends "$@"
  for package in "$state"/archives/*.deb; do
    dpkg -x "$package" "$root"
    basename "$package" .deb >>"$state/versions"
    rm "$package"
  done
  # A link to an absolute path would lead to this machine's files.
  find "$root" -lname '/*' -print0 | while read -rd '' link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
  done
  echo "($*)" >>"$state/unpacked"
}

unpack_arm64() {
  unpack_system "$1" "" arm64 "${@:2}"
}
