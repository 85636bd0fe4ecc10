# shellcheck shell=bash
# Installs Debian packages. Sourced by the other scripts.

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
