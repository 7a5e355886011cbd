# shellcheck shell=bash
# The set-up behind demo and test: installs what is missing on Debian 12, then builds cmic in
# BUILD_DIR (default: build/ in the source folder) and leaves the caller there. MORE_PACKAGES are
# installed too, and OTHER_GCCS goes to configure.
set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

packages=(
  autoconf automake make pkgconf gcc g++ gfortran gcc-12-plugin-dev
  libisl-dev libconfig-dev libpapi-dev libglib2.0-dev libsqlite3-dev libhwloc-dev libjansson-dev
  libcmocka-dev
)
read -ra more_packages <<<"${MORE_PACKAGES:-}"

install_missing() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

install_missing "${packages[@]}" "${more_packages[@]}"
autoreconf -i "$source_dir"
if [[ -f $source_dir/config.status ]]; then
  cd "$source_dir" # Automake allows no second build beside one in the source folder.
else
  mkdir -p "${BUILD_DIR:=$source_dir/build}"
  cd "$BUILD_DIR"
  "$source_dir/configure" --quiet OTHER_GCCS="${OTHER_GCCS:-}"
fi
make -j"$(nproc)"
